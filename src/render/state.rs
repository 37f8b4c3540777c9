//! A material's fixed-function state, in wgpu's terms.

use super::Target;
use crate::compile::CompiledRenderer;
use crate::effect::{
    Address, Blend, BlendFactor, BlendOperation, Compare, Cull, Filter, Layer, Pass,
};

/// All that a render pipeline depends on, its shader aside.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub colour: wgpu::ColorTargetState,
    pub depth: Option<wgpu::DepthStencilState>,
    pub cull: Option<wgpu::Face>,
    pub samples: u32,
    /// The entry points for vertices and for fragments.
    pub entries: [&'static str; 2],
}

impl State {
    pub fn new(pass: &Pass, renderer: &CompiledRenderer, target: &Target) -> Self {
        // A trimmed edge is not antialiased, and discarding would cost what writes depth its early test.
        let trimmed =
            renderer.sprite().is_some() && target.samples == 1 && !renderer.writes_depth();
        let points = renderer.sprite().is_some_and(|sprite| sprite.points);
        let entries = match (trimmed, pass.alpha_test.0) {
            (true, _) => ["trimmed_vertex", "shade_tested"],
            (false, Compare::Always) => ["vertex", "shade"],
            (false, _) => ["vertex", "shade_tested"],
        };
        Self::with(pass, if points { Cull::None } else { pass.cull }, entries, target)
    }

    fn with(pass: &Pass, cull: Cull, entries: [&'static str; 2], target: &Target) -> Self {
        let blend = wgpu::BlendState { color: blend(pass.blend), alpha: blend(pass.alpha_blend) };
        Self {
            colour: wgpu::ColorTargetState {
                format: target.format,
                blend: Some(blend).filter(|blend| *blend != wgpu::BlendState::REPLACE),
                write_mask: wgpu::ColorWrites::ALL,
            },
            depth: target.depth.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: Some(pass.depth_write),
                depth_compare: Some(compare(pass.depth_test, target.reversed_depth)),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            cull: match cull {
                Cull::Back => Some(wgpu::Face::Back),
                Cull::Front => Some(wgpu::Face::Front),
                Cull::None => None,
            },
            samples: target.samples,
            entries,
        }
    }

    /// That which adds the sums of splats.
    pub fn composite(target: &Target) -> Self {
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
        Self::with(&pass, Cull::None, ["cover", "composite"], target)
    }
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
