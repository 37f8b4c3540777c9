//! A material's fixed-function state, in wgpu's terms.

use super::Target;
use super::distortion::SHIFTS;
use super::shaders::Role;
use super::target::Output;
use crate::compile::CompiledRenderer;
use crate::effect::{
    Address, Blend, BlendFactor, BlendOperation, Compare, Cull, Filter, Layer, Pass,
};
use crate::gpu::RenderState;

pub(super) fn pass_state(
    pass: &Pass,
    renderer: &CompiledRenderer,
    target: &Target,
    role: Role,
) -> RenderState {
    // A billboard can be one triangle whose excess is discarded. That is not done with multisampling, which
    // would not smooth the edges, or with depth writes, which would lose the early depth test. Modifiers need true corners.
    let trimmed = renderer.billboard().is_some()
        && target.samples == 1
        && !renderer.writes_depth()
        && !renderer.is_modified();
    let is_projected = renderer.is_decal() && target.scene_samples.is_some();
    let entries = match (trimmed, pass.alpha_test.0) {
        (true, _) => ["trimmed_vertex", "shade_tested"],
        (false, Compare::Always) if !is_projected => ["quad_vertex", "shade"],
        (false, _) => ["quad_vertex", "shade_tested"],
    };
    let mut pass = pass.clone();
    if renderer.billboard().is_some_and(|billboard| billboard.points) {
        pass.cull = Cull::None;
    } else if is_projected {
        // The back of a decal's box shows even if the camera is inside it. It lies behind the scene.
        (pass.cull, pass.depth_test) = (Cull::Front, Compare::Always);
    } else if renderer.is_decal() {
        pass.cull = Cull::Back;
    }
    match target.output {
        Output::Colour if renderer.material.distorts() => {
            pass.blend = Blend::new(BlendFactor::One, BlendFactor::One);
            pass.alpha_blend = Blend { operation: BlendOperation::Max, ..pass.blend };
            render_state(&pass, [entries[0], "shade_distortion"], &Target::new(SHIFTS))
        }
        Output::Colour if role == Role::Marks => {
            (pass.blend, pass.alpha_blend) = (Blend::REPLACE, Blend::REPLACE);
            render_state(&pass, [entries[0], "shade_mark"], &target.for_marks())
        }
        Output::Colour if role == Role::Reduced => {
            // Alpha keeps the share of the scene that is covered, which added light leaves as it is.
            let source = if pass.blend.target == BlendFactor::One {
                BlendFactor::Zero
            } else {
                BlendFactor::One
            };
            pass.alpha_blend = Blend::new(source, pass.blend.target);
            render_state(&pass, ["quad_vertex", "shade"], &target.for_reduced())
        }
        Output::Colour => render_state(&pass, entries, target),
        Output::ShadowDepth => {
            (pass.depth_write, pass.depth_test) = (true, Compare::LessEqual);
            RenderState {
                colour: None,
                ..render_state(&pass, [entries[0], "shade_shadow"], target)
            }
        }
        Output::ReactiveMask => {
            let over = Blend::new(BlendFactor::One, BlendFactor::OneMinusSourceAlpha);
            (pass.blend, pass.alpha_blend, pass.depth_write) = (over, over, false);
            render_state(&pass, [entries[0], "shade_mask"], target)
        }
    }
}

/// The state of a triangle that covers the target, and replaces its colour and any depth.
pub(super) fn fullscreen_state(fragment_entry: &'static str, target: &Target) -> RenderState {
    let (blend, alpha_blend) = (Blend::REPLACE, Blend::REPLACE);
    let pass = Pass {
        blend,
        alpha_blend,
        depth_write: true,
        depth_test: Compare::Always,
        ..Pass::default()
    };
    render_state(&pass, ["fullscreen_vertex", fragment_entry], target)
}

/// The state of the draw that puts the reduced particles over the target.
pub(super) fn upsample_state(target: &Target) -> RenderState {
    let over = Blend::new(BlendFactor::One, BlendFactor::OneMinusSourceAlpha);
    let pass =
        Pass { blend: over, alpha_blend: over, depth_test: Compare::Always, ..Pass::default() };
    render_state(&pass, ["fullscreen_vertex", "upsample"], target)
}

fn render_state(
    pass: &Pass,
    [vertex_entry, fragment_entry]: [&'static str; 2],
    target: &Target,
) -> RenderState {
    let blend = wgpu::BlendState { color: blend(pass.blend), alpha: blend(pass.alpha_blend) };
    RenderState {
        colour: Some(wgpu::ColorTargetState {
            format: target.format,
            blend: Some(blend).filter(|blend| *blend != wgpu::BlendState::REPLACE),
            write_mask: wgpu::ColorWrites::ALL,
        }),
        depth: target.depth.map(|format| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(pass.depth_write),
            depth_compare: Some(compare(pass.depth_test, target.reversed_depth)),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        cull: match pass.cull {
            Cull::Back => Some(wgpu::Face::Back),
            Cull::Front => Some(wgpu::Face::Front),
            Cull::None => None,
        },
        samples: target.samples,
        vertex_entry,
        fragment_entry,
    }
}

/// The state of the draw that adds accumulated splats to the target.
pub(super) fn composite_state(target: &Target) -> RenderState {
    let add = Blend {
        source: BlendFactor::One,
        target: BlendFactor::One,
        operation: BlendOperation::Add,
    };
    let pass = Pass {
        blend: add,
        alpha_blend: add,
        depth_write: false,
        depth_test: Compare::Always,
        ..Pass::default()
    };
    render_state(&pass, ["fullscreen_vertex", "composite"], target)
}

fn blend(blend: Blend) -> wgpu::BlendComponent {
    let operation = match blend.operation {
        BlendOperation::Add => wgpu::BlendOperation::Add,
        BlendOperation::Subtract => wgpu::BlendOperation::Subtract,
        BlendOperation::ReverseSubtract => wgpu::BlendOperation::ReverseSubtract,
        BlendOperation::Min => wgpu::BlendOperation::Min,
        BlendOperation::Max => wgpu::BlendOperation::Max,
    };
    // WebGPU wants the factors that these two ignore to be one.
    let ignored = matches!(blend.operation, BlendOperation::Min | BlendOperation::Max);
    let [src_factor, dst_factor] =
        [blend.source, blend.target].map(|f| factor(if ignored { BlendFactor::One } else { f }));
    wgpu::BlendComponent { src_factor, dst_factor, operation }
}

fn factor(factor: BlendFactor) -> wgpu::BlendFactor {
    match factor {
        BlendFactor::Zero => wgpu::BlendFactor::Zero,
        BlendFactor::One => wgpu::BlendFactor::One,
        BlendFactor::SourceColour => wgpu::BlendFactor::Src,
        BlendFactor::OneMinusSourceColour => wgpu::BlendFactor::OneMinusSrc,
        BlendFactor::SourceAlpha => wgpu::BlendFactor::SrcAlpha,
        BlendFactor::OneMinusSourceAlpha => wgpu::BlendFactor::OneMinusSrcAlpha,
        BlendFactor::TargetColour => wgpu::BlendFactor::Dst,
        BlendFactor::OneMinusTargetColour => wgpu::BlendFactor::OneMinusDst,
        BlendFactor::TargetAlpha => wgpu::BlendFactor::DstAlpha,
        BlendFactor::OneMinusTargetAlpha => wgpu::BlendFactor::OneMinusDstAlpha,
    }
}

fn compare(compare: Compare, reversed: bool) -> wgpu::CompareFunction {
    use wgpu::CompareFunction as Function;
    match (compare, reversed) {
        (Compare::Never, _) => Function::Never,
        (Compare::Equal, _) => Function::Equal,
        (Compare::NotEqual, _) => Function::NotEqual,
        (Compare::Always, _) => Function::Always,
        (Compare::Less, false) | (Compare::Greater, true) => Function::Less,
        (Compare::Greater, false) | (Compare::Less, true) => Function::Greater,
        (Compare::LessEqual, false) | (Compare::GreaterEqual, true) => Function::LessEqual,
        (Compare::GreaterEqual, false) | (Compare::LessEqual, true) => Function::GreaterEqual,
    }
}

pub(super) fn sampler(layer: &Layer) -> wgpu::SamplerDescriptor<'static> {
    let [address_mode_u, address_mode_v] = layer.address.map(|address| match address {
        Address::Wrap => wgpu::AddressMode::Repeat,
        Address::Mirror => wgpu::AddressMode::MirrorRepeat,
        Address::Clamp | Address::Border => wgpu::AddressMode::ClampToEdge,
    });
    let [min_filter, mag_filter] = [layer.minify, layer.magnify].map(|filter| match filter {
        Filter::Nearest => wgpu::FilterMode::Nearest,
        Filter::Linear => wgpu::FilterMode::Linear,
    });
    wgpu::SamplerDescriptor {
        label: Some("motes sampler"),
        address_mode_u,
        address_mode_v,
        min_filter,
        mag_filter,
        mipmap_filter: match layer.mipmaps {
            Some(Filter::Linear) => wgpu::MipmapFilterMode::Linear,
            _ => wgpu::MipmapFilterMode::Nearest,
        },
        // Below a half, the nearest mipmap is always the first.
        lod_max_clamp: if layer.mipmaps.is_some() { 32.0 } else { 0.25 },
        ..Default::default()
    }
}
