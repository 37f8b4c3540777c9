# Sourced by the other scripts. Installs what is missing with apt, and says so first.

install() {
    local why=$1
    shift
    echo "motes: $why; installing $*" >&2
    if ! command -v apt-get >/dev/null; then
        echo "motes: there is no apt-get here, so install those packages' equivalents yourself" >&2
        exit 1
    fi
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    [ "$(id -u)" = 0 ] || apt=(sudo "${apt[@]}")
    "${apt[@]}" update >&2 || true # One broken source need not stop the rest.
    "${apt[@]}" install -y --no-install-recommends "$@" >&2
}

has_library() {
    PATH=$PATH:/sbin:/usr/sbin ldconfig -p | grep -F "$1" >/dev/null
}

has_vulkan_driver() {
    [ -z "${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-}" ] || return 0
    local folder
    for folder in /usr/share /usr/local/share /etc; do
        if compgen -G "$folder/vulkan/icd.d/*.json" >/dev/null; then return 0; fi
    done
    return 1
}

# What it takes to build, and to run without a window.
set_up() {
    [ "$(uname)" = Linux ] || return 0
    command -v cc >/dev/null || install "Rust has no linker" gcc libc6-dev
    if ! has_vulkan_driver; then
        install "there is no Vulkan driver, so Mesa's lavapipe will draw in software" \
            mesa-vulkan-drivers libvulkan1
    elif ! has_library libvulkan.so.1; then
        install "there is no Vulkan loader" libvulkan1
    fi
    # Without this, Mesa prints an error for each device that it lists.
    export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-${TMPDIR:-/tmp}}
}

# Chooses a current lavapipe for the tests on a machine that has no GPU, if micromamba can fetch one. The tests spend
# most of their time in the driver's shader compiler, which is a third faster than that of Debian 12's lavapipe.
prefer_current_lavapipe() {
    [ "$(uname)" = Linux ] && [ -z "${VK_DRIVER_FILES:-}${VK_ICD_FILENAMES:-}" ] || return 0
    if compgen -G '/dev/dri/renderD*' >/dev/null || compgen -G '/dev/nvidia[0-9]*' >/dev/null; then return 0; fi
    command -v micromamba >/dev/null || return 0
    local prefix
    prefix=$(realpath -m "${CARGO_TARGET_DIR:-$(dirname "${BASH_SOURCE[0]}")/../target}/lavapipe")
    if [ ! -d "$prefix/share/vulkan/icd.d" ]; then
        echo "motes: there is no GPU; installing conda-forge's lavapipe in $prefix" >&2
        micromamba create -q -y -p "$prefix" -c conda-forge mesa-lavapipe >&2 || return 0
    fi
    VK_DRIVER_FILES=$(compgen -G "$prefix/share/vulkan/icd.d/*.json")
    export VK_DRIVER_FILES VK_ICD_FILENAMES=$VK_DRIVER_FILES
}

# What wgpu's GL back end takes.
set_up_gl() {
    [ "$(uname)" = Linux ] || return 0
    has_library libEGL.so.1 && has_library libEGL_mesa.so.0 ||
        install "there is no OpenGL driver" libegl1 libegl-mesa0 libgl1-mesa-dri
}

set_up_validation() {
    compgen -G "/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation*.json" >/dev/null ||
        install "there is no Vulkan validation layer" vulkan-validationlayers
}

# A second Vulkan driver, which Debian ships with chromium. Names its manifest in SWIFTSHADER_ICD, unless that is set.
set_up_swiftshader() {
    export SWIFTSHADER_ICD=${SWIFTSHADER_ICD:-/usr/lib/chromium/vk_swiftshader_icd.json}
    [ -f "$SWIFTSHADER_ICD" ] || install "there is no SwiftShader" chromium-common
}

# The window tests have a display of their own.
set_up_windows() {
    [ "$(uname)" = Linux ] || return 0
    local found=true name
    for name in Xvfb xdotool; do
        command -v $name >/dev/null || found=false
    done
    for name in libxkbcommon-x11.so.0 libXcursor.so.1 libXi.so.6 libX11-xcb.so.1; do
        has_library $name || found=false
    done
    $found || install "the window tests need a virtual display" \
        xvfb xdotool libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1
}

# What it takes to build for a browser.
set_up_web() {
    command -v cc >/dev/null || install "Rust has no linker" gcc libc6-dev
    rustup target list --installed | grep -x wasm32-unknown-unknown >/dev/null || rustup target add wasm32-unknown-unknown
    if ! node -e 'process.exit(process.versions.node.split(".")[0] < 20 ? 1 : 0)' 2>/dev/null; then
        echo "motes: the web package needs Node.js 20.19 or later, with npm; see https://nodejs.org" >&2
        exit 1
    fi
}

# Names the browser in CHROMIUM, unless that is set.
set_up_chromium() {
    [ -n "${CHROMIUM:-}" ] || command -v chromium >/dev/null || install "there is no Chromium" chromium
    export CHROMIUM=${CHROMIUM:-$(command -v chromium)}
}

# Builds the program that plays scripts in Ogre, from the folder $1, and names it in OGRE_ORACLE.
set_up_oracle() {
    command -v c++ >/dev/null || install "the oracle needs a C++ compiler" g++
    export OGRE_ORACLE=$PWD/target/ogre/oracle
    [ -x "$OGRE_ORACLE" ] || sh "$1/build.sh" target/ogre/prefix "$OGRE_ORACLE"
}

# Runs a cargo command on the release build of the dependencies, which scripts/motes uses too. motes itself is
# built with its assertions, and with less optimisation so that it builds quickly.
checked_cargo() {
    local setting options=()
    for setting in opt-level=1 debug-assertions=true overflow-checks=true; do
        options+=(--config "profile.release.package.motes.$setting")
    done
    cargo "$1" --release --locked --manifest-path "$(dirname "${BASH_SOURCE[0]}")/../Cargo.toml" "${options[@]}" "${@:2}"
}
