//! Checks of the shaders that need no GPU.

use crate::render::Output;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use naga::{Expression, Literal, Statement, TypeInner};

use super::{GENERATED, HOMES, MODULES, ShaderVariant, fuse};
use crate::abi::{self, STRUCTS};
use crate::compile::{CompiledRenderer, CompiledTemplate, SpawnFeatures, compile};
use crate::conform::suite;
use crate::effect::{Address, Code, Combine, Compare, Effect, Layer, Pass, Texture};
use crate::gpu::analyse;
use crate::ops::FragmentInputs;
use crate::render::shaders::{self as render, DrawConfig, Role, SplatConfig};
use crate::sim::shaders as sim;

/// Linked shaders, without repeats.
#[derive(Default)]
struct Sources(BTreeSet<String>);

impl Sources {
    /// Links each of the entry points, which spaces separate, on its own.
    fn add(&mut self, variant: &ShaderVariant, entry_points: &str) {
        self.0.extend(entry_points.split(' ').map(|entry| variant.link(&[entry]).unwrap()));
    }

    fn add_shared(&mut self) {
        for features in [SpawnFeatures::Basic, SpawnFeatures::Curves, SpawnFeatures::All] {
            let shared = sim::shared(features);
            self.add(&shared, "scan_blocks scan_table count_spawns build_lists size_dispatches");
            self.add(&shared, "detect_finished copy_timing");
        }
        let shared = sim::shared(SpawnFeatures::All);
        self.add(&shared, "sum_positions update_children update_populations");
        self.add(&ShaderVariant::default(), "grid_sample grid_scan_buckets grid_scan_pages");
        self.add(&ShaderVariant::default(), "grid_scatter grid_order sum_neighbours");
        self.add(&shared, "count_triggers apply_commands collect_events correct_populations");
        self.add(&sim::any_template(), "apply_world_fields correct_particles");
        self.add(&sim::merged(sim::any_template()), "apply_world_fields");
        self.add(&sim::copy_collision_map(false), "copy_collision_map");
        self.add(&sim::copy_collision_map(true), "copy_collision_map");
        self.add(&ShaderVariant::default(), "count_digits scan_digits scatter");
        self.add(&ShaderVariant::default(), "place_entries count_breaks size_slices");
        [false, true].map(render::regroup).iter().for_each(|variant| self.add(variant, "regroup"));
        self.add(&render::cull(), "scan_blocks scan_table");
        self.add(&render::sizing(), "size_draws size_fallback");
        self.add(&ShaderVariant::default(), "gather_lights");
        self.add(&render::distortion(Some(4), true), "write_distortion_depth apply_distortion");
        self.add(
            &render::fullscreen(Some(4)),
            "reduce_depth mark_blocks mark_tiles measure_clear_squares upsample",
        );
        self.add(&render::composite(255), "fullscreen_vertex composite");
    }

    fn add_template(&mut self, template: &CompiledTemplate) {
        self.add(&sim::emit(template), "emit");
        self.add(&sim::inspection(template), "inspect");
        self.add(&sim::conversion(template, template), "convert_particles");
        let update = sim::update(template);
        for entry_point in crate::sim::update_entry_points(template) {
            self.add(&update, entry_point);
        }
        if template.has_strip_columns() {
            self.add(&sim::with_strip(template), "update_trails");
        }
    }

    /// Adds the shaders that play and draw an effect.
    fn add_effect(&mut self, effect: &Effect) {
        let templates = compile(effect).unwrap().templates;
        if effect.name == "native/fused" {
            let mut add = |shader: fn(&CompiledTemplate) -> ShaderVariant, entry_point| {
                let shaders: Vec<_> =
                    templates.iter().map(|template| sim::merged(shader(template))).collect();
                self.0.insert(fuse(&shaders, entry_point, abi::Tuning::Software).unwrap());
            };
            add(sim::emit, "emit");
            add(sim::update, "update");
            add(ordered_expand, "expand");
        }
        for template in templates {
            self.add_template(&template);
            if effect.name == "native/merged" {
                self.add(&sim::merged(sim::emit(&template)), "emit");
                self.add(&sim::merged(sim::update(&template)), "update compact_order");
                self.add(&sim::merged(ordered_expand(&template)), "expand");
            }
            for renderer in &template.renderers {
                self.add_renderer(&template, renderer, effect.name == "native/renderers");
            }
        }
    }

    /// With `every_option`, adds a pass and a target that use every feature too.
    fn add_renderer(
        &mut self,
        template: &CompiledTemplate,
        renderer: &CompiledRenderer,
        every_option: bool,
    ) {
        self.add(
            &render::expand(
                template,
                renderer,
                render::ExpandConfig {
                    culls: every_option,
                    masks: every_option,
                    splats: every_option,
                    linear: every_option,
                    in_order: renderer.needs_birth_order,
                },
            ),
            "expand",
        );
        if renderer.is_light() {
            return;
        }
        self.add(&render::geometry(template, renderer), "measure_bounds");
        self.add(&render::corners(renderer, false), "inspect_quads");
        render::ribbon_joints(renderer)
            .iter()
            .for_each(|variant| self.add(variant, "join_ribbons"));
        self.0.insert(render::corners(renderer, true).link(&["vertex"]).unwrap());
        let mut draw = |pass, scene_samples, fog| {
            let config = DrawConfig {
                scene_samples,
                fog,
                depth_ranges: every_option,
                cascades: every_option,
                ..DrawConfig::default()
            };
            let variant = render::draw(renderer, pass, config);
            self.add(
                &variant,
                if renderer.material.distorts() {
                    "quad_vertex shade_distortion"
                } else {
                    "quad_vertex shade shade_tested"
                },
            );
            if renderer.casts_shadow() {
                self.add(
                    &render::draw(
                        renderer,
                        pass,
                        DrawConfig { output: Output::ShadowDepth, ..config },
                    ),
                    "quad_vertex shade_shadow shade_mask",
                );
            }
            if renderer.billboard().is_some() {
                self.add(&variant, "trimmed_vertex");
            }
            if every_option && renderer.is_reducible() {
                for (role, clamps) in
                    [(Role::Reduced, true), (Role::Marks, false), (Role::Redraws, false)]
                {
                    let variant =
                        render::draw(renderer, pass, DrawConfig { role, clamps, ..config });
                    self.add(&variant, "quad_vertex shade shade_mark");
                }
            }
        };
        for (pass, code) in renderer.material.passes.iter().zip(&renderer.shaders) {
            draw((pass, code.as_deref()), None, false);
            if renderer.reads_scene_depth {
                draw((pass, code.as_deref()), Some(1), false);
            }
        }
        if !every_option {
            return;
        }
        let layer = |combine| Layer {
            combine,
            address: [Address::Border, Address::Wrap],
            ..Layer::new(vec![Texture::named("")])
        };
        let pass = Pass {
            layers: [Combine::Replace, Combine::Add, Combine::AlphaBlend].map(layer).into(),
            alpha_test: (Compare::Greater, 0.5),
            lit: true,
            fogged: true,
            ..Pass::default()
        };
        draw((&pass, None), Some(1), true);
        draw((&pass, None), Some(4), true);
        let plain = SplatConfig {
            samples: 1,
            scene_samples: None,
            depth: None,
            fog: false,
            masks: false,
            units: 255,
            rounds: true,
            clamps: true,
            widest: 6,
        };
        let full = SplatConfig {
            samples: 4,
            scene_samples: Some(4),
            depth: Some(true),
            fog: true,
            masks: true,
            ..plain
        };
        for config in [plain, full].into_iter().filter(|_| renderer.billboard().is_some()) {
            self.add(&render::splat(template, renderer, &pass, config), "splat");
        }
    }
}

const EVERY_OPTION: render::ExpandConfig =
    render::ExpandConfig { culls: true, masks: true, splats: true, linear: true, in_order: true };

/// The expansion of a template's first renderer, with every option.
fn ordered_expand(template: &CompiledTemplate) -> ShaderVariant {
    render::expand(template, &template.renderers[0], EVERY_OPTION)
}

/// Every shader that the conformance suite needs.
static SOURCES: LazyLock<Sources> = LazyLock::new(|| {
    let mut sources = Sources::default();
    sources.add_shared();
    suite().unwrap().iter().for_each(|case| sources.add_effect(&case.effect));
    sources
});

/// The same shaders, parsed and validated.
static SHADERS: LazyLock<Vec<(naga::Module, naga::valid::ModuleInfo)>> = LazyLock::new(|| {
    let (valid, invalid): (Vec<_>, Vec<_>) =
        SOURCES.0.iter().map(|source| analyse(source)).partition(Result::is_ok);
    let errors: BTreeSet<_> =
        invalid.into_iter().flat_map(Result::err).map(|error| error.to_string()).collect();
    assert!(errors.is_empty(), "{}", Vec::from_iter(errors).join("\n"));
    valid.into_iter().flatten().collect()
});

#[test]
fn a_kernel_declares_the_interface_that_naga_finds() {
    let summary = |interface: crate::gpu::ShaderInterface| {
        let numbers = interface.bindings.into_iter().map(|(name, binding)| (name, binding.number));
        (BTreeSet::from_iter(numbers), interface.workgroup_size)
    };
    let kernels: Vec<_> = SOURCES.0.iter().filter(|source| source.contains("@compute")).collect();
    assert!(kernels.len() > 100);
    for source in kernels {
        let analysed = crate::gpu::ShaderInterface::analysed(source).unwrap();
        assert_eq!(
            summary(crate::gpu::ShaderInterface::declared(source)),
            summary(analysed),
            "{source}"
        );
    }
}

#[test]
fn shared_structs_have_the_same_layout_in_rust_and_wgsl() {
    let module = naga::front::wgsl::parse_str(&abi::wgsl()).unwrap();
    for layout in STRUCTS {
        let found = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(layout.name));
        let TypeInner::Struct { members, span } = &found.unwrap().1.inner else { unreachable!() };
        let in_wgsl: Vec<_> = members.iter().map(|member| member.offset as usize).collect();
        let in_rust: Vec<_> = layout.fields.iter().map(|&(_, offset, _)| offset).collect();
        assert_eq!((in_wgsl, *span as usize), (in_rust, layout.size), "{}", layout.name);
    }
    assert_eq!(size_of::<abi::PoolRow>() as u64, abi::UNIFORM_STRIDE);
    assert_eq!(size_of::<abi::DrawRow>() as u64, abi::UNIFORM_STRIDE);
}

#[test]
fn no_two_files_declare_the_same_name() {
    for (path, module) in MODULES.iter() {
        for declaration in &module.declarations {
            assert_eq!(HOMES[&declaration.name[..]], *path, "`{}`", declaration.name);
        }
    }
}

#[test]
fn files_import_exactly_what_they_use() {
    let mut faults = Vec::new();
    for (path, module) in MODULES.iter() {
        let declarations = module.declarations.iter();
        let used: BTreeSet<_> = declarations
            .flat_map(|item| item.references.iter().map(|range| &item.text[range.clone()]))
            .collect();
        let is_imported = |name: &str| module.imports.iter().any(|import| import.alias == name);
        for import in &module.imports {
            if !used.contains(&import.alias[..]) {
                faults.push(format!("{path} does not use `{}`", import.alias));
            }
            if import.module != GENERATED
                && HOMES.get(&import.name[..]) != Some(&&import.module[..])
            {
                faults
                    .push(format!("{path}: {} does not declare `{}`", import.module, import.name));
            }
        }
        for name in used.iter().filter(|name| !is_imported(name)) {
            let home = HOMES.get(name).filter(|home| *home != path);
            faults.extend(home.map(|home| format!("{path} must import package::{home}::{name}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn no_import_runs_upwards() {
    const LAYERS: [&str; 6] = [GENERATED, "math", "abi", "ops", "sim", "render"];
    // The module `abi` itself holds only structs and constants, which any file may use.
    let layer =
        |path: &str| LAYERS.iter().position(|name| path.split("::").next() == Some(name)).unwrap();
    for (path, module) in MODULES.iter() {
        for import in module.imports.iter().filter(|import| import.module != "abi") {
            assert!(layer(&import.module) <= layer(path), "{path} imports {}", import.module);
        }
    }
}

/// Adds the functions that `block` calls, except in a branch that a constant rules out.
fn add_callees<'a>(
    module: &'a naga::Module,
    function: &naga::Function,
    block: &naga::Block,
    names: &mut BTreeSet<&'a str>,
) {
    let value = |handle| match &function.expressions[handle] {
        Expression::Constant(constant) => {
            &module.global_expressions[module.constants[*constant].init]
        }
        expression => expression,
    };
    for statement in block.iter() {
        let blocks = match statement {
            Statement::Call { function: callee, .. } => {
                let callee = &module.functions[*callee];
                names.extend(callee.name.as_deref());
                add_callees(module, callee, &callee.body, names);
                continue;
            }
            Statement::If { condition, accept, reject } => match value(*condition) {
                Expression::Literal(Literal::Bool(holds)) => {
                    vec![if *holds { accept } else { reject }]
                }
                _ => vec![accept, reject],
            },
            Statement::Block(inner) => vec![inner],
            Statement::Loop { body, continuing, .. } => vec![body, continuing],
            Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            _ => continue,
        };
        blocks.into_iter().for_each(|block| add_callees(module, function, block, names));
    }
}

/// This finds an op that has no conformance case at once. A test in `conform` checks on the GPU
/// that the calls are really made.
#[test]
fn a_shader_of_the_conformance_suite_calls_every_function() {
    // Hosts call `vertex` from their own pipelines.
    let mut called = BTreeSet::from(["vertex"]);
    for (module, _) in SHADERS.iter() {
        let roots = module.entry_points.iter().map(|entry| &entry.function);
        let hosts = module.functions.iter().map(|(_, function)| function);
        for root in roots.chain(hosts.filter(|function| function.name.as_deref() == Some("vertex")))
        {
            called.extend(root.name.as_deref());
            add_callees(module, root, &root.body, &mut called);
        }
    }
    let uncalled: BTreeMap<_, _> =
        super::functions().filter(|(name, _)| !called.contains(name)).collect();
    assert!(uncalled.is_empty(), "no case in src/conform/cases needs {uncalled:#?}");
}

#[test]
fn every_shader_translates_to_msl_hlsl_and_spirv() {
    use naga::back::{hlsl, msl, spv};
    for (module, info) in SHADERS.iter().filter(|(module, _)| !module.entry_points.is_empty()) {
        let options = msl::Options {
            lang_version: (2, 4),
            fake_missing_bindings: true,
            ..Default::default()
        };
        let (_, metal) = msl::write_string(module, info, &options, &Default::default()).unwrap();
        let (options, pipeline, mut text) =
            (hlsl::Options::default(), Default::default(), String::new());
        let direct =
            hlsl::Writer::new(&mut text, &options, &pipeline).write(module, info, None).unwrap();
        assert!(metal.entry_point_names.iter().all(Result::is_ok));
        assert!(direct.entry_point_names.iter().all(Result::is_ok));
        assert_eq!(
            spv::write_vec(module, info, &Default::default(), None).unwrap()[0],
            0x0723_0203
        );
    }
    assert!(SHADERS.len() > 300);
}

/// Each statement in `block`, and in the blocks within it.
fn statements<'a>(block: &'a naga::Block) -> Vec<&'a Statement> {
    let with_inner = |statement: &'a Statement| {
        let blocks = match statement {
            Statement::Block(inner) => vec![inner],
            Statement::If { accept, reject, .. } => vec![accept, reject],
            Statement::Loop { body, continuing, .. } => vec![body, continuing],
            Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            _ => Vec::new(),
        };
        blocks.into_iter().flat_map(statements).chain([statement])
    };
    block.iter().flat_map(with_inner).collect()
}

/// The functions that write to part of a vector or a matrix at a run-time index.
fn indexed_writes((module, info): &(naga::Module, naga::valid::ModuleInfo)) -> Vec<String> {
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entry_points = (module.entry_points.iter().enumerate())
        .map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    let offends = |(function, info): &(&naga::Function, &naga::valid::FunctionInfo)| {
        statements(&function.body).into_iter().any(|statement| {
            let &Statement::Store { mut pointer, .. } = statement else { return false };
            loop {
                let (base, at_run_time) = match function.expressions[pointer] {
                    Expression::Access { base, .. } => (base, true),
                    Expression::AccessIndex { base, .. } => (base, false),
                    _ => return false,
                };
                let whole = info[base].ty.inner_with(&module.types).pointer_base_type().unwrap();
                let whole = whole.inner_with(&module.types);
                if at_run_time
                    && matches!(whole, TypeInner::Vector { .. } | TypeInner::Matrix { .. })
                {
                    return true;
                }
                pointer = base;
            }
        })
    };
    functions
        .chain(entry_points)
        .filter(offends)
        .flat_map(|(function, _)| function.name.clone())
        .collect()
}

/// Direct3D's FXC compiler refuses such a write.
#[test]
fn no_shader_writes_a_vectors_component_at_a_run_time_index() {
    let planted = "fn whole(i: u32) { var a: array<vec2f, 2>; a[i].x = 1.0; }
                   fn part(i: u32) { var a: array<vec2f, 2>; if i < 2u { a[0][i] = 1.0; } }";
    assert_eq!(indexed_writes(&analyse(planted).unwrap()), ["part"]);
    assert_eq!(SHADERS.iter().flat_map(indexed_writes).collect::<BTreeSet<_>>(), BTreeSet::new());
}

#[test]
fn users_code_samples_without_derivatives_wherever_a_pixel_may_skip_the_call() {
    let in_branch = |helper: &str, body: &str| {
        let text = format!(
            "{helper} fn shade(in: Fragment) -> vec4f {{ var c = in.tint; {body} return c; }}"
        );
        let linked = FragmentInputs::default().link(&Code::new("s.wgsl", text)).unwrap();
        ["custom_texel(", "custom_texel_in_branch("].map(|call| linked.matches(call).count())
    };
    let helper = "fn read(uv: vec2f) -> vec4f { return texel(uv); }";
    for (helper, body, calls) in [
        ("", "c = texel(in.uv); if c.a > 0.5 { c.r = 0.0; } { c *= texel(c.xy); }", [2, 0]),
        ("", "c = texel(in.uv); if c.a > 0.5 { c = texel(c.xy); }", [1, 1]),
        ("", "if c.a > 0.5 { return c; } c = texel(in.uv);", [0, 1]),
        ("", "if c.a > 0.5 { discard; } c = texel(in.uv);", [0, 1]),
        ("", "while c.a > 0.5 { c *= texel(c.xy); }", [0, 1]),
        ("", "switch i32(c.a) { case 0 { c = texel(in.uv); } default {} }", [0, 1]),
        (helper, "c = read(in.uv);", [1, 0]),
        (helper, "if c.a > 0.5 { c = read(in.uv); }", [0, 1]),
    ] {
        assert_eq!(in_branch(helper, body), calls, "{body}");
    }
}

#[test]
fn no_entry_point_binds_more_than_webgpu_guarantees() {
    let most = wgpu::Limits::default().max_storage_buffers_per_shader_stage as usize;
    for (module, info) in SHADERS.iter() {
        for (index, entry) in module.entry_points.iter().enumerate() {
            let storage: Vec<_> = module
                .global_variables
                .iter()
                .filter(|(handle, _)| !info.get_entry_point(index)[*handle].is_empty())
                .filter(|(_, variable)| {
                    matches!(variable.space, naga::AddressSpace::Storage { .. })
                })
                .map(|(_, variable)| &variable.name)
                .collect();
            assert!(storage.len() <= most, "{}: {storage:?}", entry.name);
        }
    }
}

/// A record that is placed without `record_row` would land among another batch's.
#[test]
fn a_merged_expansion_places_every_record_within_its_batch() {
    let effects = suite().unwrap().into_iter().map(|case| compile(&case.effect).unwrap());
    for template in effects.flat_map(|effect| effect.templates) {
        for renderer in template.renderers.iter().filter(|renderer| !renderer.is_light()) {
            let source = sim::merged(render::expand(&template, renderer, EVERY_OPTION))
                .link(&["expand"])
                .unwrap();
            assert_eq!(source.matches("* RECORD_LENGTH").count(), 1, "{}", template.label);
        }
    }
}

/// Any kernels of one entry point may be fused, unless they bind something of their template's own.
#[test]
fn no_fused_kernel_binds_more_than_webgpu_guarantees() {
    for entry_point in ["emit", "update", "compact_order", "expand"] {
        let kernels = SHADERS.iter().filter(|(module, _)| {
            module.entry_points.iter().any(|entry| entry.name == entry_point)
        });
        let storage: BTreeSet<_> = kernels
            .flat_map(|(module, _)| module.global_variables.iter())
            .filter(|(_, variable)| matches!(variable.space, naga::AddressSpace::Storage { .. }))
            .filter_map(|(_, variable)| variable.name.as_deref())
            .filter(|name| !["grids", "grid_pages", "neighbour_pages"].contains(name))
            .collect();
        let most = wgpu::Limits::default().max_storage_buffers_per_shader_stage as usize;
        assert!((4..=most).contains(&storage.len()), "{entry_point}: {storage:?}");
    }
}

/// The shaders of an effect that is given as `.ron` text.
fn shaders_of(text: &str) -> BTreeSet<String> {
    let mut sources = Sources::default();
    sources.add_effect(&crate::Library::builtin().load_ron("edited.ron", text).unwrap().effect);
    sources.0
}

#[test]
fn editing_numbers_changes_no_shader() {
    let gallery = crate::Library::builtin();
    let decimals = regex_lite::Regex::new(r"\b\d+\.\d+\b").unwrap();
    let scaled =
        |found: &regex_lite::Captures| format!("{:?}", found[0].parse::<f32>().unwrap() * 0.97);
    for name in gallery.names() {
        let text = gallery.effect(name).unwrap().to_ron().unwrap();
        let edited = decimals.replace_all(&text, scaled);
        assert_ne!(text, edited);
        let (before, after) = (shaders_of(&text), shaders_of(&edited));
        assert_eq!(after.difference(&before).next(), None, "{name}");
    }
}

#[test]
fn adding_keys_changes_no_shader() {
    let with_keys = |count: u32| {
        let keys = |value: fn(f32) -> String| {
            let times = (0..count).map(|key| key as f32 / (count - 1) as f32);
            times.map(|time| format!("({time}, {}),", value(time))).collect::<String>()
        };
        let (numbers, colours) =
            (keys(|time| format!("{}", 1.0 + time * time)), keys(|time| format!("(1, {time}, 0)")));
        shaders_of(&format!(
            "(version: 2,
              templates: [(affectors: [
                  Colour(clock: Life, linear: [{colours}]),
                  Size(clock: Life, linear: [{numbers}]),
                  Thrust(acceleration: (clock: Life, spline: [{numbers}])),
              ])],
              emitters: [(emission: Rate((clock: System, linear: [{numbers}])), speed: (clock: System, linear: [{numbers}]))])"
        ))
    };
    for count in [3, 4, 9, 40] {
        assert!(with_keys(count) == with_keys(2), "{count} keys");
    }
}
