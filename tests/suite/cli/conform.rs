//! `motes conform` as drivers' maintainers use it.

use super::*;

const CURL: &str = r#"(
    version: 2,
    name: "curl <&>",
    emitters: [(emission: Burst(20), shape: Sphere(), fields: ["curl"])],
    fields: [(name: "curl", force: Curl(amplitude: 20))],
)"#;

fn effects() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("a.ron", CURL), ("b.ron", SQUARE)] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

#[test]
fn a_wrong_constant_in_a_shader_fails_its_case_and_can_be_expected() {
    // The shaders are text in the binary, so a copy with one digit changed has a GPU that is wrong.
    let (folder, mut binary) = (effects(), fs::read(MOTES).unwrap());
    let (right, wrong) = (b"const CURL_SCALE = 0.8267", b"const CURL_SCALE = 0.9267");
    let places: Vec<_> = (0..binary.len())
        .filter(|&at| binary[at] == b'c' && binary[at..].starts_with(right))
        .collect();
    assert!(!places.is_empty());
    places.into_iter().for_each(|at| binary[at..][..wrong.len()].copy_from_slice(wrong));
    let copy = folder.path().join(Path::new(MOTES).file_name().unwrap());
    fs::write(&copy, binary).unwrap();
    fs::set_permissions(&copy, fs::metadata(MOTES).unwrap().permissions()).unwrap();
    // It cannot start while a process that another test is forking still holds it open for writing.
    wait_for("the copy to start", || Command::new(&copy).arg("--version").output().ok());
    let broken = |arguments| finish(Command::new(&copy), folder.path(), arguments);
    let junit = || fs::read_to_string(folder.path().join("junit.xml")).unwrap();

    let done = broken("conform . --json --junit junit.xml");
    let cases = &serde_json::from_str::<Value>(&done.stdout).unwrap()["cases"];
    assert!(
        done.status == 1 && cases[0]["passed"] == false && cases[1]["passed"] == true,
        "{cases}"
    );
    let first = &cases[0]["difference"];
    assert!(first["step"] == 1 && first["particle"] == 0, "{cases}");
    assert!(first["field"] == "position" || first["field"] == "velocity", "{cases}");
    for text in [
        r#"tests="2""#,
        r#"failures="1""#,
        r#"name="curl &lt;&amp;&gt;""#,
        r#"<failure message="step 1,"#,
    ] {
        assert!(junit().contains(text), "{text} in {}", junit());
    }

    fs::write(
        folder.path().join("known.txt"),
        "\u{feff}# Known\r\n\r\ncurl <&>  # a bug\r\ngone\r\n",
    )
    .unwrap();
    let expecting = "conform . --filter curl --expected known.txt --junit junit.xml";
    let done = broken(expecting);
    assert!(
        done.status == 0 && done.stdout.contains("xfail") && junit().contains("<skipped"),
        "{}",
        done.stdout
    );
    assert!(done.stderr.contains("known.txt:4: no case is named `gone`"), "{}", done.stderr);
    let mended = motes(folder.path(), expecting);
    assert!(
        mended.status == 1 && mended.stdout.contains("1 passed unexpectedly"),
        "{}",
        mended.stdout
    );
}

#[test]
fn a_case_that_takes_too_long_fails_and_the_next_is_tried() {
    let done = motes(effects().path(), "conform . --timeout 0.001");
    assert!(done.status == 1 && done.stdout.matches("it hung").count() == 2, "{}", done.stdout);
}

#[cfg(target_os = "linux")]
#[test]
fn a_crash_fails_one_case_and_the_run_goes_on() {
    use std::io::{BufRead, BufReader};

    let (folder, mut command) = (effects(), Command::new(MOTES));
    // Long enough that it is still running when it is killed.
    fs::write(folder.path().join("a.ron"), CURL.replace("Burst(20)", "Rate(200000)")).unwrap();
    command.args(["conform", "."]).current_dir(folder.path()).stdout(std::process::Stdio::piped());
    let mut run = Running(command.stderr(std::process::Stdio::null()).spawn().unwrap());
    let mut lines = BufReader::new(run.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().contains("tolerance"));
    let worker = fs::read_to_string(format!("/proc/{0}/task/{0}/children", run.0.id()));
    assert!(
        Command::new("sh")
            .args(["-c", "kill -KILL $0", worker.unwrap().trim()])
            .status()
            .unwrap()
            .success()
    );
    let table = lines.collect::<Vec<_>>().join("\n");
    assert!(
        table.contains("it crashed")
            && table.contains("\nok      b ")
            && table.ends_with("1 passed, 1 failed"),
        "{table}"
    );
}
