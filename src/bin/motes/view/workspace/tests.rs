use std::fs;
use std::path::Path;

use clap::Parser;
use motes::effect::{Affector, Size};
use motes::{Effect, Reference, Transform, ron_options};

use super::{Recovery, Request, Workspace};
use crate::{
    args::LoadArgs,
    view::editing::{List, links},
};

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    loading: LoadArgs,
}

const RON: &str =
    r#"(version: 2, templates: [(name: "a", size: 2)], emitters: [(emission: Burst(5))])"#;
const SCRIPT: &str = "particle_system Puff { material Soot\nemitter Point { } }";
const MATERIAL: &str = "material Soot { technique { pass { texture_unit { texture dot.png } } } }";

/// Writes `files` to a temporary folder, and runs `test` on a workspace that has the first one open.
fn with_files(files: &[(&str, &str)], test: impl FnOnce(&mut Workspace, &Path)) {
    let (folder, flags) = (tempfile::tempdir().unwrap(), Flags::parse_from(["view"]));
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    paint(folder.path(), 1);
    let mut workspace = open(&flags, &folder.path().join(files[0].0));
    assert!(workspace.take_update().unwrap().is_new_system);
    test(&mut workspace, folder.path());
}

/// Unsaved edits are kept in a hidden folder beside the file.
fn open<'a>(flags: &'a Flags, path: &Path) -> Workspace<'a> {
    Workspace::new(
        &flags.loading,
        Some(path),
        None,
        Recovery::new(Some(path.with_file_name(".unsaved"))),
    )
    .unwrap()
}

fn paint(folder: &Path, width: u32) {
    image::RgbImage::new(width, 1).save(folder.join("dot.png")).unwrap();
}

/// Checks for changed files, and returns the effect that would play next.
fn reloaded(workspace: &mut Workspace) -> Option<Effect> {
    std::thread::sleep(super::WATCH_INTERVAL);
    workspace.watch();
    workspace
        .take_update()
        .inspect(|update| assert!(!update.is_new_system))
        .map(|update| update.effect)
}

fn texture_width(mut effect: Effect) -> u32 {
    effect.passes_mut().next().unwrap().layers[0].frames[0].image.as_ref().unwrap().size()[0]
}

fn resize(workspace: &mut Workspace, size: f32) {
    workspace.document.effect.templates[0].size = size.into();
    workspace.document.end_edit();
}

fn size(workspace: &Workspace) -> Size {
    workspace.document.effect.templates[0].size.clone()
}

#[test]
fn a_saved_script_material_or_texture_is_reloaded_and_a_broken_one_is_not() {
    with_files(&[("puff.particle", SCRIPT), ("soot.material", MATERIAL)], |workspace, folder| {
        assert_eq!(reloaded(workspace), None);
        paint(folder, 300);
        assert_eq!(reloaded(workspace).map(texture_width), Some(300));
        fs::write(
            folder.join("soot.material"),
            MATERIAL.replace("pass {", "pass { depth_write off\n"),
        )
        .unwrap();
        assert!(!reloaded(workspace).unwrap().passes_mut().next().unwrap().depth_write);

        for (file, text, mention) in [
            (
                "puff.particle",
                SCRIPT.replace("Point { }", "Point { angle wide }"),
                "puff.particle:2",
            ),
            ("soot.material", "material {{".into(), "Soot"),
            ("dot.png", "not a picture".into(), "dot.png"),
        ] {
            let good = fs::read(folder.join(file)).unwrap();
            fs::write(folder.join(file), text).unwrap();
            assert_eq!(reloaded(workspace), None, "{file}");
            assert!(
                workspace.notices.load_error.as_ref().unwrap().contains(mention),
                "{:?}",
                workspace.notices.load_error
            );
            fs::write(folder.join(file), good).unwrap();
            assert_eq!(reloaded(workspace).map(texture_width), Some(300));
            assert_eq!(workspace.notices.load_error, None);
        }
    });
}

#[test]
fn edits_are_undone_and_outlive_a_reload_and_a_look_at_another_system() {
    with_files(&[("a.ron", RON)], |workspace, folder| {
        resize(workspace, 3.0);
        resize(workspace, 4.0);
        workspace.document.undo();
        assert_eq!(size(workspace), 3.0.into());
        workspace.document.redo();
        workspace.select(1, Some("campfire"));
        assert!(workspace.take_update().unwrap().is_new_system && workspace.edited().count() == 1);
        workspace.select(0, None);
        assert_eq!(workspace.take_update().unwrap().effect.templates[0].size, 4.0.into());

        fs::write(folder.join("a.ron"), format!("// Only a comment is new.\n{RON}")).unwrap();
        assert_eq!(reloaded(workspace).unwrap().templates[0].size, 4.0.into());
        fs::write(folder.join("a.ron"), RON.replace("size: 2", "size: 50")).unwrap();
        assert_eq!(reloaded(workspace).unwrap().templates[0].size, 50.0.into());
        workspace.document.undo();
        assert_eq!(size(workspace), 4.0.into());
    });
}

#[test]
fn saving_warns_first_keeps_muted_parts_and_refuses_what_would_not_open() {
    with_files(&[("a.ron", &format!("{RON} // Mine.")), ("b.ron", RON)], |workspace, folder| {
        let path = folder.join("a.ron");
        assert_eq!(workspace.overwrite_warning(&path), None);
        assert!(workspace.overwrite_warning(&folder.join("b.ron")).unwrap().contains("replaces"));
        assert_eq!(workspace.overwrite_warning(&folder.join("c.ron")), None);

        workspace.document.effect.emitters[0].template = "nobody".into();
        assert!(
            workspace.take_update().is_none()
                && workspace.notices.edit_error.as_ref().unwrap().contains("nobody")
        );
        assert!(
            workspace.save(&path).is_err() && fs::read_to_string(&path).unwrap().ends_with("Mine.")
        );
        workspace.document.undo();

        resize(workspace, 7.0);
        workspace.document.mutes.muted.insert((List::Emitters, 0));
        workspace.save(&path).unwrap();
        assert_eq!(
            motes::Library::open(&path).unwrap().effect("a").unwrap(),
            workspace.document.effect
        );
        assert!(!workspace.document.is_edited() && workspace.overwrite_warning(&path).is_none());
    });
}

#[test]
fn a_script_is_saved_only_as_a_copy_that_finds_its_textures() {
    with_files(&[("puff.particle", SCRIPT), ("soot.material", MATERIAL)], |workspace, folder| {
        resize(workspace, 7.0);
        let script = folder.join("puff.particle");
        assert!(workspace.document.own_file().is_none() && workspace.save(&script).is_err());
        #[cfg(unix)]
        {
            std::os::unix::fs::symlink(&script, folder.join("link.ron")).unwrap();
            assert!(workspace.save(&folder.join("link.ron")).is_err());
        }
        fs::hard_link(folder.join("dot.png"), folder.join("dot.ron")).unwrap();
        let refusal = workspace.save(&folder.join("dot.ron")).unwrap_err().to_string();
        assert!(refusal.contains("would replace the input"), "{refusal}");
        assert_eq!(fs::read_to_string(script).unwrap(), SCRIPT);

        let elsewhere = tempfile::tempdir().unwrap();
        let copy = elsewhere.path().join("copy.ron");
        workspace.save(&copy).unwrap();
        assert!(workspace.document.is_at(&copy) && workspace.edited().count() == 0);
        let effect = motes::Library::open(copy).unwrap().effect("copy").unwrap();
        assert_eq!((effect.templates[0].size.clone(), texture_width(effect)), (7.0.into(), 1));
    });
}

#[test]
fn a_file_that_was_broken_when_opened_plays_once_it_is_mended() {
    with_files(&[("a.ron", RON), ("b.ron", "(version: 2, emiters: [])")], |workspace, folder| {
        workspace.request(Request::Open(folder.join("b.ron")));
        assert!(
            workspace.notices.load_error.as_ref().unwrap().contains("emiters")
                && workspace.document.name == "a"
        );
        fs::write(folder.join("b.ron"), RON).unwrap();
        std::thread::sleep(super::WATCH_INTERVAL);
        workspace.watch();
        assert!(workspace.document.name == "b" && workspace.notices.load_error.is_none());
    });
}

#[test]
fn muting_and_soloing_leave_out_just_those_parts() {
    let text = r#"(
        version: 2,
        templates: [(speed: 0, affectors: [Size(2), Named(name: "more", affector: Size(3))])],
        emitters: [(emission: Burst(1), fields: ["g"]), (emission: Burst(10)), (emission: Burst(100))],
        fields: [(name: "g")],
    )"#;
    with_files(&[("a.ron", text)], |workspace, _| {
        let mut play = |muted: &[(List, usize)], solo| {
            (workspace.document.mutes.muted, workspace.document.mutes.solo) =
                (muted.iter().copied().collect(), solo);
            let mut reference = Reference::new();
            let effect = reference.add(&workspace.take_update().unwrap().effect).unwrap();
            let instance = reference.spawn(effect, Transform::IDENTITY).unwrap();
            reference.update(0.1).unwrap();
            let particles = reference.particles(instance).unwrap();
            (particles.len(), particles[0].size.x, particles[0].velocity.y < 0.0)
        };
        assert_eq!(play(&[(List::Emitters, 1)], None), (101, 6.0, true));
        assert_eq!(play(&[(List::Affectors(0), 0)], Some((List::Emitters, 0))), (1, 3.0, true));
        assert_eq!(play(&[(List::Affectors(0), 1), (List::Fields, 0)], None), (111, 2.0, false));
        workspace.document.effect.templates[0].affectors.insert(0, Affector::Size(5.0.into()));
        workspace.take_update();
        assert!(workspace.document.mutes.muted.is_empty());
    });
}

#[test]
fn a_save_keeps_the_files_comments_line_ends_and_byte_order_mark() {
    let text = format!("\u{feff}// Mine.\r\n{RON}\r\n")
        .replace("version: 2,", r#"version: 2, name: "a","#);
    with_files(&[("a.ron", &text)], |workspace, folder| {
        for size in [3.0, 4.5] {
            resize(workspace, size);
            workspace.save(&folder.join("a.ron")).unwrap();
            assert_eq!(
                fs::read_to_string(folder.join("a.ron")).unwrap(),
                text.replace("size: 2", &format!("size: {size}"))
            );
        }
    });
}

#[test]
fn a_new_effect_plays_before_its_file_exists_and_any_of_the_gallery_is_saved_as_written() {
    let (folder, flags) = (tempfile::tempdir().unwrap(), Flags::parse_from(["view"]));
    let path = folder.path().join("new.ron");
    let workspace = &mut open(&flags, &path);
    assert!(workspace.take_update().is_some() && workspace.document.is_edited() && !path.exists());
    resize(workspace, 0.3);
    paint(folder.path(), 1);
    assert_eq!(reloaded(workspace).unwrap().templates[0].size, 0.3.into());
    assert!(workspace.library().textures().contains(&"dot.png"));
    workspace.save(&path).unwrap();
    reloaded(workspace);
    assert_eq!(fs::read_to_string(&path).unwrap(), super::EMPTY.replace("0.2", "0.3"));
    assert!(!workspace.document.is_edited() && workspace.create(&path, super::EMPTY).is_err());

    let gallery = motes::Library::builtin();
    for name in gallery.names() {
        let (path, text) =
            (folder.path().join(name).with_extension("ron"), gallery.text_of(name).unwrap());
        workspace.create(&path, text).unwrap();
        assert!(
            workspace.document.name == name && workspace.document.diagnostics.is_empty(),
            "{name}"
        );
        workspace.save(&path).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}

#[test]
fn unsaved_edits_survive_a_crash_but_not_a_choice_to_quit() {
    with_files(&[("a.ron", RON)], |crashed, folder| {
        let (flags, path) = (Flags::parse_from(["view"]), folder.join("a.ron"));
        resize(crashed, 5.0);
        reloaded(crashed);
        let mut next = open(&flags, &path);
        assert_eq!(size(&next), 5.0.into());
        next.document.undo();
        assert_eq!(size(&next), 2.0.into());

        // A file that has changed since then wins.
        std::thread::sleep(super::WATCH_INTERVAL);
        fs::write(&path, RON.replace("size: 2", "size: 9")).unwrap();
        let mut later = open(&flags, &path);
        assert_eq!(size(&later), 9.0.into());
        later.document.undo();
        assert_eq!(size(&later), 5.0.into());
        later.close().unwrap();
        assert_eq!(open(&flags, &path).document.can_undo_and_redo(), [false; 2]);
    });
}

#[test]
fn files_are_read_in_the_background_and_never_undo_a_later_save() {
    with_files(&[("a.ron", RON)], |workspace, folder| {
        let settle = |workspace: &mut Workspace| {
            workspace.waits = true;
            workspace.watch();
            let update = workspace.take_update();
            workspace.waits = false;
            update
        };
        workspace.waits = false;
        workspace.request(Request::Reload { source: 0, is_forced: false });
        // The other thread has read the file by now, but its result has not been taken.
        std::thread::sleep(super::WATCH_INTERVAL);
        workspace.document.effect.templates[0].size = 7.0.into();
        workspace.save(&folder.join("a.ron")).unwrap();
        assert_eq!(settle(workspace).unwrap().effect.templates[0].size, 7.0.into());

        for name in ["campfire", "rain", "slash"] {
            workspace.request(Request::Select(1, name.into()));
        }
        let update = settle(workspace).unwrap();
        assert!(update.is_new_system && update.effect.name == "slash" && !workspace.is_loading());
    });
}

#[test]
fn the_open_file_still_reloads_after_a_broken_one_was_chosen() {
    with_files(&[("a.ron", RON), ("b.ron", "(version: 2, emiters: [])")], |workspace, folder| {
        workspace.request(Request::Open(folder.into()));
        workspace.take_update();
        workspace.request(Request::Select(2, "b".into()));
        fs::write(folder.join("a.ron"), RON.replace("size: 2", "size: 15")).unwrap();
        assert!(workspace.overwrite_warning(&folder.join("a.ron")).is_some());
        assert_eq!(reloaded(workspace).unwrap().templates[0].size, 15.0.into());
        assert_eq!(workspace.overwrite_warning(&folder.join("a.ron")), None);
    });
}

#[test]
fn a_repainted_image_keeps_the_edits_and_a_saved_missing_one_is_no_error() {
    let text = RON.replace("Burst(5)", r#"Burst(5), shape: Image(texture: "dot.png")"#);
    with_files(&[("a.ron", &text)], |workspace, folder| {
        workspace.document.effect.templates[0].size = 7.0.into();
        paint(folder, 200);
        assert_eq!(reloaded(workspace).unwrap().templates[0].size, 7.0.into());

        let missing = r#"Billboard(material: (texture: "later.png"))"#;
        workspace.document.effect.templates[0].renderers =
            vec![ron_options().from_str(missing).unwrap()];
        workspace.save(&folder.join("a.ron")).unwrap();
        reloaded(workspace);
        assert_eq!(workspace.notices.load_error, None);
    });
}

#[test]
fn edits_that_a_changed_file_replaced_can_be_undone_after_a_look_at_another_system() {
    with_files(&[("a.ron", RON)], |workspace, folder| {
        workspace.document.effect.templates[0].size = 7.0.into();
        fs::write(folder.join("a.ron"), RON.replace("size: 2", "size: 15")).unwrap();
        reloaded(workspace);
        workspace.select(1, Some("rain"));
        workspace.select(0, None);
        workspace.document.undo();
        assert_eq!(workspace.document.effect.templates[0].size, 7.0.into());
    });
}

const HEATED: &str = r#"(version: 2, emitters: [(emission: Burst(1))],
    templates: [(attributes: [(name: "x", start: 3)], affectors: [Custom(code: "heat.wgsl")])])"#;
const HEAT: &str = "struct Own { x: f32 }\r
fn affect(p: ptr<function, Particle>, step: Step) {\r
    let before = *p;\r
    (*p).NAME = before.NAME + Own(p.NAME).x + p.position.x;\r
}";

/// Opens `HEATED`, and renames its attribute as the inspector does.
fn with_renamed_attribute(test: impl FnOnce(&mut Workspace, &Path)) {
    with_files(
        &[("a.ron", HEATED), ("heat.wgsl", &HEAT.replace("NAME", "x"))],
        |workspace, folder| {
            let document = &mut workspace.document;
            for name in ["h", "heat"] {
                let before = document.effect.clone();
                document.effect.templates[0].attributes[0].name = name.into();
                document.attribute_names.add(links::renamed_attributes(&before, &document.effect));
            }
            document.end_edit();
            assert!(workspace.take_update().is_some(), "{:?}", workspace.notices.edit_error);
            test(workspace, folder);
        },
    );
}

#[test]
fn a_renamed_attribute_reaches_custom_code_when_the_effect_is_saved_and_can_be_undone() {
    with_renamed_attribute(|workspace, folder| {
        let (path, code) =
            (folder.join("a.ron"), || fs::read_to_string(folder.join("heat.wgsl")).unwrap());
        assert_eq!(code(), HEAT.replace("NAME", "x"));
        for name in ["heat", "x"] {
            assert!(workspace.overwrite_warning(&path).unwrap().contains("heat.wgsl"));
            workspace.save(&path).unwrap();
            assert_eq!(code(), HEAT.replace("NAME", name));
            assert_eq!(workspace.overwrite_warning(&path), None);
            motes::Library::open(&path).unwrap().load(None).unwrap();
            workspace.document.undo();
        }
    });
}

#[test]
fn a_copy_with_a_renamed_attribute_gets_its_own_code() {
    with_renamed_attribute(|workspace, folder| {
        assert_eq!(workspace.overwrite_warning(&folder.join("b.ron")), None);
        workspace.save(&folder.join("b.ron")).unwrap();
        let read = |name| fs::read_to_string(folder.join(name)).unwrap();
        assert_eq!(
            [read("heat.wgsl"), read("b-heat.wgsl")],
            ["x", "heat"].map(|name| HEAT.replace("NAME", name))
        );
        assert!(read("b.ron").contains("b-heat.wgsl") && read("a.ron") == HEATED);
    });
}

#[test]
fn a_renamed_attribute_still_reaches_custom_code_after_a_crash() {
    with_renamed_attribute(|workspace, folder| {
        reloaded(workspace);
        let flags = Flags::parse_from(["view"]);
        let restored = open(&flags, &folder.join("a.ron")).take_update().unwrap().effect;
        assert_eq!(restored.templates[0].attributes[0].name, "heat");
    });
}

#[test]
fn save_as_warns_of_another_documents_edits_and_keeps_its_own_history() {
    with_files(&[("a.ron", RON)], |workspace, folder| {
        let draft = folder.join("draft.ron");
        workspace.create(&draft, RON).unwrap();
        workspace.request(Request::Select(0, "a".into()));
        assert!(workspace.overwrite_warning(&draft).unwrap().contains("not saved"));
        resize(workspace, 7.0);
        workspace.save(&folder.join("b.ron")).unwrap();
        // The new name is a step of its own.
        (0..2).for_each(|_| workspace.document.undo());
        assert_eq!(size(workspace), 2.0.into());
    });
}

#[test]
fn a_file_that_cannot_be_opened_is_not_held_against_the_open_one() {
    with_files(&[("a.ron", RON)], |workspace, folder| {
        workspace.request(Request::Open(folder.join("mistyped.ron")));
        assert!(workspace.notices.status.as_ref().unwrap().0.contains("mistyped.ron"));
        assert_eq!(workspace.overwrite_warning(&folder.join("a.ron")), None);
    });
}
