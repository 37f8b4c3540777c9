//! Compiles a material's modifiers into calls of the functions in `shaders/render/draw/modifiers.wgsl`.

use glam::Vec4;

use super::CompileError;
use super::material::fill_image;
use crate::effect::{
    Address, Colour, Layer, Modifier, Ramp, Texture, TextureChannel, UvMapping, Value, in_order,
};
use crate::limits;
use crate::ops::{FragmentInputs, MaterialValue, Values, at_most, in_range};

#[derive(Debug, Default)]
pub(crate) struct CompiledModifiers {
    /// The fixed values, as shaders read them from `shading.modifiers`.
    pub rows: Vec<Vec4>,
    pub maps: Vec<Map>,
    /// The statements of each [`Stage`].
    statements: [String; Stage::FUNCTIONS.len()],
}

/// A texture that a modifier reads.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Map {
    /// It has one frame, which has its image.
    pub layer: Layer,
    /// Whether it holds colours, and not numbers.
    pub is_colour: bool,
    /// Whether it is laid out as the renderer's sheet.
    pub is_sheet: bool,
}

#[derive(Clone, Copy)]
enum Stage {
    Vertex,
    Coordinates,
    Frames,
    Texel,
    Colour,
}

impl Stage {
    const FUNCTIONS: [&str; 5] =
        ["modify_vertex", "modify_coordinates", "modify_frames", "modify_texel", "modify_colour"];
}

/// How the renderer's own textures are read, which modifiers' textures can follow.
#[derive(Clone, Copy)]
pub(super) struct BaseTexture {
    pub address: [Address; 2],
    pub is_sheet: bool,
    pub blends_frames: bool,
}

impl CompiledModifiers {
    pub(super) fn new(
        modifiers: &[Modifier],
        base: BaseTexture,
        inputs: &mut FragmentInputs,
        values: &mut Values,
    ) -> Result<Self, CompileError> {
        at_most("the number of modifiers", modifiers.len(), limits::MODIFIERS)?;
        // Expressions that only drawing reads change nothing in the simulation.
        let has_expressions = values.has_expressions;
        let mut compiler = Compiler {
            compiled: Self::default(),
            base,
            inputs,
            values,
            filled: 0,
            gradients: Vec::new(),
        };
        for (index, modifier) in modifiers.iter().enumerate() {
            let (stage, call) =
                compiler.call(modifier).map_err(|error| error.within("modifier", index, ""))?;
            compiler.compiled.statements[stage as usize] += &format!("{call};\n");
        }
        let Compiler { mut compiled, gradients, .. } = compiler;
        for (header, keys) in gradients {
            compiled.rows[header] =
                Vec4::new(compiled.rows.len() as f32, keys.len() as f32, 0.0, 0.0);
            compiled.rows.extend(keys.into_iter().flat_map(|(at, colour)| [Vec4::X * at, colour]));
        }
        values.has_expressions = has_expressions;
        at_most(
            "the number of the modifiers' textures",
            compiled.maps.len(),
            limits::MODIFIER_TEXTURES,
        )?;
        at_most("the count of rows of fixed values", compiled.rows.len(), limits::MODIFIER_ROWS)?;
        Ok(compiled)
    }

    /// Returns a function for each stage.
    pub fn wgsl(&self) -> String {
        Stage::FUNCTIONS
            .iter()
            .zip(&self.statements)
            .map(|(name, body)| format!("fn {name}() {{\n{body}}}\n"))
            .collect()
    }
}

struct Compiler<'a> {
    compiled: CompiledModifiers,
    base: BaseTexture,
    inputs: &'a mut FragmentInputs,
    values: &'a mut Values,
    /// How many numbers the last row has, or 0 if it is full.
    filled: usize,
    /// The header row and the keys of each gradient.
    gradients: Vec<(usize, Vec<(f32, Vec4)>)>,
}

type Wgsl = Result<String, CompileError>;

impl Compiler<'_> {
    fn call(&mut self, modifier: &Modifier) -> Result<(Stage, String), CompileError> {
        let (stage, function, arguments) = match modifier {
            Modifier::Uv(mapping) => (Stage::Coordinates, "map_base", vec![self.mapping(mapping)?]),
            Modifier::Warp(warp) => (
                Stage::Coordinates,
                "warp",
                vec![self.texel(&warp.texture, &warp.uv, false)?, self.number(&warp.strength)?],
            ),
            Modifier::MotionVectors(motion) => {
                let [now, next] = self.frames(&motion.texture, false)?;
                (Stage::Frames, "follow_motion", vec![now, next, self.number(&motion.strength)?])
            }
            Modifier::Mask(mask) => (
                Stage::Texel,
                "apply_mask",
                vec![
                    self.channel(&mask.texture, &mask.uv, mask.channel)?,
                    self.number(&mask.strength)?,
                ],
            ),
            Modifier::Overlay(overlay) => {
                let texel = self.texel(&overlay.texture, &overlay.uv, true)?;
                (
                    Stage::Texel,
                    "overlay",
                    vec![texel, self.colour(&overlay.colour)?, format!("{}u", overlay.mode as u32)],
                )
            }
            Modifier::GradientMap(map) => {
                let level = channel_of("shaded.texel", map.channel);
                (
                    Stage::Texel,
                    "map_gradient",
                    vec![level, self.number(&map.scale)?, self.gradient(&map.gradient)?],
                )
            }
            Modifier::Erode(erosion) => {
                let mut arguments =
                    vec![self.channel(&erosion.texture, &erosion.uv, erosion.channel)?];
                for value in [
                    &erosion.threshold,
                    &erosion.softness,
                    &erosion.from_outline,
                    &erosion.edge_width,
                ] {
                    arguments.push(self.number(value)?);
                }
                arguments.push(self.colour(&erosion.edge_colour)?);
                (Stage::Texel, "erode", arguments)
            }
            Modifier::Glow(glow) => {
                let mut arguments = vec![
                    self.channel(&glow.texture, &glow.uv, glow.channel)?,
                    self.number(&glow.scale)?,
                    self.colour(&glow.colour)?,
                ];
                arguments.extend(
                    glow.gradient.as_ref().map(|gradient| self.gradient(gradient)).transpose()?,
                );
                (
                    Stage::Texel,
                    if glow.gradient.is_some() { "glow_by_gradient" } else { "glow_evenly" },
                    arguments,
                )
            }
            Modifier::NormalMap(map) => (
                Stage::Texel,
                "bend_normal",
                vec![self.texel(&map.texture, &map.uv, false)?, self.number(&map.strength)?],
            ),
            Modifier::SixWay(maps) => (
                Stage::Texel,
                "take_six_way",
                vec![
                    self.texel(&maps.positive, &None, false)?,
                    self.texel(&maps.negative, &None, false)?,
                ],
            ),
            Modifier::SelfShadow(density) => {
                (Stage::Vertex, "shade_by_neighbours", vec![self.number(density)?])
            }
            Modifier::CastShadow(opacity) => (
                Stage::Texel,
                "cast_shadow",
                vec![self.number(opacity)?, self.number(&Value::between(0.0, 1.0))?],
            ),
            Modifier::Fresnel(fresnel) => (
                Stage::Colour,
                "fresnel",
                vec![
                    self.colour(&fresnel.edge)?,
                    self.colour(&fresnel.centre)?,
                    self.number(&fresnel.power)?,
                ],
            ),
            Modifier::Intensity(factor) => (Stage::Colour, "intensify", vec![self.number(factor)?]),
            Modifier::CameraFade(fade) => (
                Stage::Colour,
                "fade_near_camera",
                vec![self.number(&fade.near)?, self.number(&fade.far)?],
            ),
            Modifier::Displace(by) => {
                let (map, mapping) =
                    (self.map(&by.texture, by.uv.address, false, false)?, self.mapping(&by.uv)?);
                let height = channel_of(&format!("vertex_texel({map}, {mapping})"), by.channel);
                (
                    Stage::Vertex,
                    "displace_vertex",
                    vec![height, self.number(&by.middle)?, self.length(&by.distance)?],
                )
            }
            Modifier::Distort(by) => (
                Stage::Texel,
                "distort",
                vec![
                    self.texel(&by.texture, &by.uv, false)?,
                    self.length(&by.distance)?,
                    self.length(&by.refraction)?,
                ],
            ),
        };
        self.values.end_part()?;
        Ok((stage, format!("{function}({})", arguments.join(", "))))
    }

    fn row(&mut self, row: Vec4) -> Wgsl {
        in_range(row.to_array())?;
        self.filled = 0;
        self.compiled.rows.push(row);
        Ok(format!("shading.modifiers[{}]", self.compiled.rows.len() - 1))
    }

    fn varying(&mut self, value: MaterialValue) -> Wgsl {
        self.values.admit(value.argument());
        self.inputs.add(value)
    }

    fn number(&mut self, value: &Value) -> Wgsl {
        let &Value::Fixed(number) = value else {
            let number = self.values.aside(|values| values.scalar(value)).per_particle();
            return self.varying(MaterialValue::Number(number));
        };
        in_range([number])?;
        if self.filled == 0 {
            self.compiled.rows.push(Vec4::ZERO);
        }
        let (row, lane) = (self.compiled.rows.len() - 1, self.filled);
        (self.compiled.rows[row][lane], self.filled) = (number, (lane + 1) % 4);
        Ok(format!("shading.modifiers[{row}][{lane}]"))
    }

    fn length(&mut self, value: &Value) -> Wgsl {
        let length = self.values.aside(|values| values.scalar(value)).per_particle();
        self.varying(MaterialValue::Length(length))
    }

    fn colour(&mut self, colour: &Colour) -> Wgsl {
        let colour = match colour {
            Colour::Fixed(fixed) => self.row(*fixed)?,
            varying => {
                let colour = self.values.colour(varying);
                self.varying(MaterialValue::Colour(colour))?
            }
        };
        Ok(format!("for_target({colour})"))
    }

    /// A gradient is a row with its first key's row and its number of keys. Each key is a row with its input, and one with
    /// its colour. Keys come after all other rows are known, so that adding one changes no code.
    fn gradient(&mut self, gradient: &Ramp) -> Wgsl {
        let header = self.row(Vec4::ZERO)?;
        self.gradients.push((self.compiled.rows.len() - 1, in_order(&gradient.keys).to_vec()));
        in_range(
            gradient
                .keys
                .iter()
                .flat_map(|(at, colour)| colour.to_array().into_iter().chain([*at])),
        )?;
        Ok(header)
    }

    fn mapping(&mut self, mapping: &UvMapping) -> Wgsl {
        let mut arguments = Vec::new();
        for [u, v] in [&mapping.tiling, &mapping.offset, &mapping.scroll] {
            arguments.push(format!("vec2f({}, {})", self.number(u)?, self.number(v)?));
        }
        let turn = if mapping.rotation == Value::Fixed(0.0) {
            "0.0".into()
        } else {
            self.number(&mapping.rotation)?
        };
        Ok(format!("uv_transform({}, {turn}, {})", arguments.join(", "), mapping.polar))
    }

    /// Returns the texture and the sampler.
    fn map(
        &mut self,
        texture: &Texture,
        address: [Address; 2],
        is_colour: bool,
        is_sheet: bool,
    ) -> Wgsl {
        let mut layer = Layer { address, ..Layer::new(vec![texture.clone()]) };
        fill_image(&mut layer.frames[0])?;
        let (map, maps) = (Map { layer, is_colour, is_sheet }, &mut self.compiled.maps);
        let nth = maps.iter().position(|known| *known == map).unwrap_or(maps.len());
        maps.extend((nth == maps.len()).then_some(map));
        Ok(format!("map_{nth}, map_sampler_{nth}"))
    }

    /// Returns a texture's texels where the material's own are read, in this cell of a sheet and in the next.
    fn frames(&mut self, texture: &Texture, is_colour: bool) -> Result<[String; 2], CompileError> {
        let map = self.map(texture, self.base.address, is_colour, self.base.is_sheet)?;
        Ok([0, 1].map(|frame| match self.base.is_sheet {
            true => format!("sample_cell({map}, shaded.frames[{frame}], true, true)"),
            false => format!("sample_at({map}, shaded.frames[{frame}])"),
        }))
    }

    fn texel(&mut self, texture: &Texture, uv: &Option<UvMapping>, is_colour: bool) -> Wgsl {
        let Some(mapping) = uv else {
            let [now, next] = self.frames(texture, is_colour)?;
            return Ok(if self.base.blends_frames {
                format!("mix({now}, {next}, shaded.cells.z)")
            } else {
                now
            });
        };
        let map = self.map(texture, mapping.address, is_colour, false)?;
        Ok(format!("sample_at({map}, mapped_lookup({}))", self.mapping(mapping)?))
    }

    fn channel(
        &mut self,
        texture: &Texture,
        uv: &Option<UvMapping>,
        channel: TextureChannel,
    ) -> Wgsl {
        Ok(channel_of(&self.texel(texture, uv, false)?, channel))
    }
}

fn channel_of(texel: &str, channel: TextureChannel) -> String {
    match channel {
        TextureChannel::RedTimesAlpha => format!("red_times_alpha({texel})"),
        TextureChannel::Red => format!("{texel}.r"),
        TextureChannel::Green => format!("{texel}.g"),
        TextureChannel::Blue => format!("{texel}.b"),
        TextureChannel::Alpha => format!("{texel}.a"),
    }
}
