//! Colours, compiled. Twin: `shaders/ops/colour.wgsl`.

use std::sync::Arc;

use glam::{Vec4, vec4};

use super::arguments::Read;
use super::curves::segments;
use super::expression::ResultKind;
use super::value::{find_segment, wgsl_input};
use super::{Argument, CompiledExpression, Context, Values};
use crate::abi::Particle;
use crate::effect::{Clock, Colour, Gradient};
use crate::math::{random, random4};
use crate::wgsl::Constants;

/// A compiled [`Colour`]. Its random numbers are drawn once for each particle.
#[derive(Clone, Debug)]
pub(crate) enum CompiledColour {
    Fixed(Vec4),
    Random {
        ends: [Vec4; 2],
        draw: u32,
    },
    /// There are three rows for each segment: its start and end, its first colour, and its slope. An `input` takes the
    /// place of the clock.
    Gradient {
        clock: Clock,
        input: Option<Arc<CompiledExpression>>,
        rows: Arc<[Vec4]>,
    },
    Blend {
        ends: Arc<[Self; 2]>,
        draw: u32,
    },
    Expression(Arc<CompiledExpression>),
}

impl Values {
    /// A colour takes none of its part's draws.
    pub fn colour(&mut self, colour: &Colour) -> CompiledColour {
        let draw = self.aside(|values| values.draws(4));
        self.colour_with(colour, draw)
    }

    /// A random colour uses four draws from `draw` on.
    pub fn colour_with(&mut self, colour: &Colour, draw: u32) -> CompiledColour {
        match colour {
            Colour::Fixed(colour) => CompiledColour::Fixed(*colour),
            Colour::Random { min, max } => CompiledColour::Random { ends: [*min, *max], draw },
            Colour::Gradient(gradient) => self.gradient(gradient, None),
            Colour::Split(split) => self.gradient(&split.merged(), None),
            Colour::Blend { min, max } => {
                CompiledColour::Blend { ends: [min, max].map(|end| self.colour(end)).into(), draw }
            }
            Colour::Driven { input, gradient } => {
                let input = self.expression(input, ResultKind::Number, draw);
                match &**gradient {
                    Colour::Gradient(gradient) => self.gradient(gradient, input),
                    Colour::Split(split) => self.gradient(&split.merged(), input),
                    _ => {
                        self.refuse("only a gradient can have an `input`".into());
                        CompiledColour::Fixed(Vec4::ONE)
                    }
                }
            }
            Colour::Expression(text) => self
                .expression(text, ResultKind::Colour, draw)
                .map_or(CompiledColour::Fixed(Vec4::ONE), CompiledColour::Expression),
        }
    }

    fn gradient(
        &mut self,
        gradient: &Gradient,
        input: Option<Arc<CompiledExpression>>,
    ) -> CompiledColour {
        self.check(gradient.keys.iter().flat_map(|(x, c)| [*x, c.x, c.y, c.z, c.w]));
        let rows = segments(&gradient.keys, Vec4::ONE)
            .into_iter()
            .flat_map(|s| [vec4(s.start, s.end, 0.0, 0.0), s.value, s.slope]);
        CompiledColour::Gradient { clock: gradient.clock, input, rows: rows.collect() }
    }
}

impl Argument for CompiledColour {
    fn wgsl(&self, constants: &mut Constants) -> String {
        match self {
            Self::Fixed(colour) => colour.wgsl(constants),
            Self::Random { ends: [least, most], draw } => format!(
                "random_colour({}, {}, cx, {draw}u)",
                least.wgsl(constants),
                most.wgsl(constants)
            ),
            Self::Gradient { clock, input, rows } => {
                let x = input
                    .as_ref()
                    .map_or(wgsl_input(*clock as u32).into(), |input| input.wgsl(constants) + ".x");
                format!(
                    "gradient_value(constant({}u), {x})",
                    constants.push_curve(Vec4::Y * (rows.len() / 3) as f32, rows)
                )
            }
            Self::Blend { ends, draw } => format!(
                "blend_colour({}, {}, cx, {draw}u)",
                ends[0].wgsl(constants),
                ends[1].wgsl(constants)
            ),
            Self::Expression(expression) => expression.wgsl(constants),
        }
    }

    fn unchecked(&self) -> Vec<f32> {
        match self {
            Self::Fixed(colour) => colour.unchecked(),
            Self::Random { ends, .. } => ends.iter().flat_map(Vec4::unchecked).collect(),
            Self::Blend { ends, .. } => ends.iter().flat_map(Self::unchecked).collect(),
            _ => Vec::new(),
        }
    }

    fn expressions(&self) -> Vec<&CompiledExpression> {
        match self {
            Self::Gradient { input: Some(expression), .. } | Self::Expression(expression) => {
                vec![expression]
            }
            Self::Blend { ends, .. } => ends.iter().flat_map(Self::expressions).collect(),
            _ => Vec::new(),
        }
    }

    fn is_repeatable(&self) -> bool {
        match self {
            Self::Gradient { clock, .. } => *clock != Clock::System,
            Self::Blend { ends, .. } => ends.iter().all(Self::is_repeatable),
            _ => true,
        }
    }
}

impl Read for CompiledColour {
    type Value<'a> = Vec4;

    #[inline(always)]
    fn read(&self, p: &Particle, cx: &Context) -> Vec4 {
        match self {
            Self::Fixed(colour) => *colour,
            Self::Random { ends: [least, most], draw } => {
                least + (most - least) * random4(cx.particle_key, *draw)
            }
            Self::Gradient { clock, input, rows } => {
                let x = input
                    .as_ref()
                    .map_or_else(|| cx.input(*clock as u32), |input| input.read(p, cx).x);
                let [span, colour, slope] = *find_segment(rows, x);
                colour + slope * (x.max(span.x).min(span.y) - span.x)
            }
            Self::Blend { ends, draw } => blend(ends, *draw, p, cx),
            Self::Expression(expression) => expression.read(p, cx),
        }
    }
}

/// This is apart from `read`, which could not be inlined if it called itself.
#[inline(never)]
fn blend([first, second]: &[CompiledColour; 2], draw: u32, p: &Particle, cx: &Context) -> Vec4 {
    first.read(p, cx).lerp(second.read(p, cx), random(cx.particle_key, draw))
}
