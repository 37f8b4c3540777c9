// Where a particle appears. Twin: src/reference/shapes.rs.

struct Site {
    point: vec3f,
    // Of any length.
    normal: vec3f,
}

// The emitter's three axes are the constants from `at` on.
fn place(p: ptr<function, Particle>, centre: vec3f, at: u32, site: Site) {
    let x = constant(at).xyz;
    let y = constant(at + 1u).xyz;
    let z = constant(at + 2u).xyz;
    (*p).position = centre + mat3x3f(x, y, z) * site.point;
    (*p).base = (*p).position;
    // Until the launch, the velocity holds the normal.
    (*p).velocity = unit(mat3x3f(cross(y, z), cross(z, x), cross(x, y)) * site.normal);
}

// `along` is the unit direction of the emitter's line.
fn footing(p: ptr<function, Particle>, centre: vec3f, along: vec3f) {
    (*p).base = centre + along * dot((*p).position - centre, along);
}

// Shapes take the same arguments. src/compile/emitter.rs says what is in `size`.

fn point_site(key: u32, draw: u32, size: vec3f, volume: bool) -> Site {
    return Site(vec3f(0.0), UP);
}

fn rectangle_site(key: u32, draw: u32, size: vec3f, volume: bool) -> Site {
    return Site(cube_point(key, draw) * size * 0.5, UP);
}

fn box_site(key: u32, draw: u32, size: vec3f, volume: bool) -> Site {
    let point = cube_point(key, draw);
    let depth = no_fma3((1.0 - abs(point)) * abs(size));
    let nearest = depth == vec3f(min(depth.x, min(depth.y, depth.z)));
    return Site(point * size * 0.5, select(vec3f(0.0), sign(point * size), nearest));
}

fn ring_site(key: u32, draw: u32, size: vec3f, volume: bool) -> Site {
    let u = random3(key, draw);
    let radius = sqrt(size.z * size.z * (1.0 - u.y) + size.x * size.x * u.y);
    let outwards = level(circle(u.x));
    return Site(outwards * radius + UP * (u.z - 0.5) * size.y, outwards);
}

fn cone_site(key: u32, draw: u32, size: vec3f, volume: bool) -> Site {
    let outwards = level(circle(random(key, draw)));
    let root = sqrt(random(key, draw + 1u));
    let along = select(root, cube_root_draw(key, draw + 2u), volume);
    let point = (outwards * size.x * select(1.0, root, volume) + UP * size.y) * along;
    let opening = select(1.0, -1.0, size.y < 0.0);
    return Site(point, outwards * abs(size.y) - UP * size.x * opening);
}

fn sphere_site(key: u32, draw: u32, size: vec3f, volume: bool) -> Site {
    let outwards = sphere_point(key, draw);
    return Site(outwards * size.x * select(1.0, cube_root_draw(key, draw + 2u), volume), outwards);
}

fn hemisphere_site(key: u32, draw: u32, size: vec3f, volume: bool) -> Site {
    var site = sphere_site(key, draw, size, volume);
    site.point.y = abs(site.point.y);
    site.normal.y = abs(site.normal.y);
    return site;
}

fn cylinder_site(key: u32, draw: u32, size: vec3f, volume: bool) -> Site {
    let u = random3(key, draw);
    return Site(vec3f(circle(u.x) * sqrt(u.y), u.z * 2.0 - 1.0), vec3f(circle(u.x), 0.0));
}

fn tube_site(key: u32, draw: u32, inner: vec3f, volume: bool) -> Site {
    let u = random3(key, draw);
    let outwards = circle(random(key, draw + 3u));
    let radii = inner.xy + (1.0 - inner.xy) * u.xy;
    return Site(vec3f(outwards * radii, u.z * 2.0 - 1.0), vec3f(outwards, 0.0));
}

fn shell_site(key: u32, draw: u32, inner: vec3f, volume: bool) -> Site {
    let latitude = circle(random(key, draw + 3u) * 0.5);
    let outwards = vec3f(circle(random(key, draw + 4u)) * latitude.y, latitude.x);
    return Site(outwards * (inner + (1.0 - inner) * random3(key, draw)), outwards);
}

fn rounded_cube_site(key: u32, draw: u32, size: vec3f, volume: bool) -> Site {
    let outwards = unit(cube_point(key, draw));
    return Site(outwards * size.x, outwards);
}

// The rest count their particles, and take `details` instead of `volume`.

fn line_site(key: u32, draw: u32, end: vec3f, serial: u32, details: vec4f) -> Site {
    let side = aside(end, key, draw);
    let point = end * random(key, draw + 3u) + side * details.x * random(key, draw + 4u);
    return Site(select(point, vec3f(0.0), serial == 0u && details.x != 0.0), side);
}

// Whole turns fall off the top of the product, so the angle stays precise.
fn dial_site(key: u32, draw: u32, size: vec3f, serial: u32, details: vec4f) -> Site {
    let phase = (u32(details.y * 16777216.0) * serial) & 0xffffffu;
    let outwards = level(circle(mad(f32(phase), 1.0 / 16777216.0, details.x)));
    return Site(outwards * size.x, outwards);
}

fn points_site(key: u32, draw: u32, size: vec3f, serial: u32, details: vec4f) -> Site {
    let index = select(child_key(key, draw), serial, details.z != 0.0) % u32(details.y);
    return Site(grids[u32(details.x) + index].xyz, UP);
}

// The first has no deviation, and nor has the one that passes the end.
fn walk_site(key: u32, draw: u32, end: vec3f, serial: u32, details: vec4f, run: u32) -> Site {
    var along = 0.0;
    for (var nth = 1u; nth <= serial; nth++) {
        along = stride_on(along, run, nth, details.y, details.z);
    }
    let side = aside(end, key, draw);
    let deviation = select(0.0, details.x * random(key, draw + 4u), serial != 0u && along < 1.0);
    return Site(end * along + side * deviation, side);
}

// src/compile/surface.rs lays the triangles out.
fn mesh_site(key: u32, draw: u32, size: vec3f, serial: u32, details: vec4f) -> Site {
    let u = random3(key, draw);
    var row = u32(details.x);
    for (var span = u32(details.y); span > 1u; span -= span / 2u) {
        let middle = row + span / 2u * 6u;
        row = select(row, middle, grids[middle].w <= u.x);
    }
    let corner = child_key(key, draw + 3u) % 3u;
    let a = grids[row + corner].xyz;
    let b = grids[row + (corner + 1u) % 3u].xyz;
    let c = grids[row + (corner + 2u) % 3u].xyz;
    var shares = select(u.yz, 1.0 - u.yz, no_fma(u.y + u.z) > 1.0);
    if u32(details.z) >= SAMPLING_EDGES {
        shares = vec2f(select(0.0, u.y, u32(details.z) == SAMPLING_EDGES), 0.0);
    }
    return Site(a + (b - a) * shares.x + (c - a) * shares.y, grids[row + 3u + corner].xyz);
}

fn supplied_vector(word: u32) -> vec3f {
    let words = vec3u(0u, 1u, 2u) + pool.first_point + word;
    return vec3f(grids[words.x / 4u][words.x % 4u], grids[words.y / 4u][words.y % 4u], grids[words.z / 4u][words.z % 4u]);
}

fn supplied_site(key: u32, draw: u32, size: vec3f, volume: bool) -> Site {
    let seat = &instances[current_instance];
    if (*seat).points == 0u {
        return Site(vec3f(0.0), UP);
    }
    let word = (*seat).first_point + child_key(key, draw) % (*seat).points * (*seat).point_stride;
    return Site(supplied_vector(word), select(supplied_vector(word + (*seat).point_normal), UP, (*seat).point_normal == NONE));
}
