//! The numbers that a material reads from each particle, and how the user's fragment functions are joined to them.

use super::{Contract, names_field};
use crate::abi::Attributes;
use crate::effect::Code;
use crate::limits;
use crate::on_demand::{CodePart, OnDemand};
use crate::ops::attributes::pack_rows;
use crate::ops::inputs::{Input, padded, swizzle};
use crate::ops::{
    Argument, CompileError, CompiledColour, CompiledExpression, Scalar, Scalars, Scope,
};
use crate::wgsl::Constants;

/// What expansion writes to each record for the renderer's material.
#[derive(Debug, Default)]
pub(crate) struct FragmentInputs {
    /// The inputs that its fragment functions name.
    named: Vec<FragmentInput>,
    /// Those of its modifiers' values that are not fixed, each with the index of its first number.
    values: Vec<(MaterialValue, u32)>,
}

#[derive(Debug)]
pub(crate) enum MaterialValue {
    Number(Scalar),
    /// A distance, which grows with the instance.
    Length(Scalar),
    Colour(CompiledColour),
    /// A vector, which takes a whole row.
    Vector(Scalars),
}

impl MaterialValue {
    fn size(&self) -> u32 {
        if matches!(self, Self::Colour(_) | Self::Vector(_)) { 4 } else { 1 }
    }

    pub fn argument(&self) -> &dyn Argument {
        match self {
            Self::Number(number) | Self::Length(number) => number,
            Self::Colour(colour) => colour,
            Self::Vector(vector) => vector,
        }
    }
}

#[derive(Debug)]
struct FragmentInput {
    name: String,
    input: Input,
    /// The index of its first number in the record's rows of inputs.
    place: u32,
}

/// The contract's own fields, which hide inputs of the same names.
const FIELDS: [(&str, &str); 7] = [
    ("colour", "vec4f"),
    ("tint", "vec4f"),
    ("uv", "vec2f"),
    ("pixel", "vec2f"),
    ("position", "vec3f"),
    ("seconds", "f32"),
    ("numbers", "array<f32, 8>"),
];

/// Fields that the struct gets if the code names them, and no attribute has the name.
const SURFACE_FIELDS: [(&str, &str); 4] =
    [("normal", "vec3f"), ("to_camera", "vec3f"), ("depth", "f32"), ("scene_depth", "f32")];

fn pack(sizes: impl Iterator<Item = u32>) -> Result<Vec<u32>, CompileError> {
    let most = limits::FRAGMENT_NUMBERS;
    let reason = || {
        format!(
            "its modifiers and shaders read more than {most} numbers that differ between particles"
        )
        .into()
    };
    pack_rows(sizes, most).ok_or_else(reason)
}

impl FragmentInputs {
    pub fn new(codes: &[&Code], scope: &Scope) -> Result<Self, CompileError> {
        let is_named = |name: &str| {
            FIELDS.iter().all(|field| field.0 != name)
                && codes.iter().any(|code| names_field(code, name))
        };
        let clocks = ["age", "life"]
            .into_iter()
            .filter_map(|name| Some((name.to_owned(), Input::built_in(name)?)));
        let named: Vec<_> =
            scope.particle_inputs().chain(clocks).filter(|(name, _)| is_named(name)).collect();
        let places = pack(named.iter().map(|(_, input)| input.size()))?;
        let named = named.into_iter().zip(places).map(|((name, input), place)| FragmentInput {
            name,
            input,
            place,
        });
        Ok(Self { named: named.collect(), values: Vec::new() })
    }

    /// The size and the place of each input and value.
    fn places(&self) -> impl Iterator<Item = (u32, u32)> {
        let named = self.named.iter().map(|named| (named.input.size(), named.place));
        named.chain(self.values.iter().map(|(value, place)| (value.size(), *place)))
    }

    /// Adds a value, and returns the WGSL with which a draw reads it.
    pub fn add(&mut self, value: MaterialValue) -> Result<String, CompileError> {
        let (size, place) = (value.size(), self.push(value)?);
        Ok(format!("particle_inputs[{}].{}", place / 4, swizzle(place, size)))
    }

    /// Adds a vector, and returns the index of its row.
    pub fn add_vector(&mut self, vector: Scalars) -> Result<u32, CompileError> {
        Ok(self.push(MaterialValue::Vector(vector))? / 4)
    }

    /// Returns the index of the value's first number.
    fn push(&mut self, value: MaterialValue) -> Result<u32, CompileError> {
        let place =
            pack(self.places().map(|(size, _)| size).chain([value.size()]))?.pop().unwrap_or(0);
        self.values.push((value, place));
        Ok(place)
    }

    /// How many rows of a record the inputs take.
    pub fn rows(&self) -> u32 {
        self.places().map(|(_, place)| place / 4 + 1).max().unwrap_or(0)
    }

    pub fn reads(&self) -> Attributes {
        let expressions = self.values.iter().flat_map(|(value, _)| value.argument().expressions());
        self.named
            .iter()
            .map(|named| named.input.reads())
            .chain(expressions.map(CompiledExpression::reads))
            .collect()
    }

    /// Returns `fragment_inputs`, which packs the inputs.
    pub fn wgsl(&self, constants: &mut Constants) -> String {
        let values = self.values.iter().map(|(value, _)| match value {
            MaterialValue::Length(length) => format!("{} * shown_scale()", length.wgsl(constants)),
            MaterialValue::Vector(vector) => format!("vec4f({}, 0.0)", vector.wgsl(constants)),
            other => other.argument().wgsl(constants),
        });
        let all = self.named.iter().map(|named| named.input.wgsl(0)).chain(values);
        let stores = all.zip(self.places()).map(|(value, (size, place))| {
            let (row, value) = (place / 4, padded(&value, size));
            format!("rows[{row}] = with_attribute(rows[{row}], {place}u, {size}u, {value});\n")
        });
        format!(
            "fn fragment_inputs(p: ptr<function, Particle>, cx: EvalContext) -> array<vec4f, 6> {{\nvar rows: array<vec4f, 6>;\n{}return rows;\n}}\n",
            stores.collect::<String>()
        )
    }

    /// Whether the code reads one of the [`SURFACE_FIELDS`].
    pub fn gives(&self, code: &Code, name: &str) -> bool {
        names_field(code, name) && self.named.iter().all(|named| named.name != name)
    }

    /// Returns the code, with the `user_motes_shade` that `shaders/render/draw/custom.wgsl` calls.
    pub fn link(&self, code: &Code) -> Result<String, CompileError> {
        let named = self.named.iter().filter(|input| names_field(code, &input.name)).map(
            |FragmentInput { name, input, place }| {
                (
                    &name[..],
                    input.wgsl_type(),
                    format!("rows[{}].{}", place / 4, swizzle(*place, input.size())),
                )
            },
        );
        let surface = SURFACE_FIELDS.into_iter().filter(|(name, _)| self.gives(code, name));
        let further: Vec<_> =
            named.chain(surface.map(|(name, wgsl_type)| (name, wgsl_type, name.into()))).collect();
        let fields: String =
            further.iter().map(|(name, wgsl_type, _)| format!("{name}: {wgsl_type},\n")).collect();
        let parameters: String = FIELDS
            .iter()
            .chain(&SURFACE_FIELDS)
            .map(|(name, wgsl_type)| format!("{name}: {wgsl_type}, "))
            .collect();
        let members: Vec<_> = FIELDS
            .iter()
            .map(|field| field.0)
            .chain(further.iter().map(|field| &field.2[..]))
            .collect();
        let adapter = format!(
            "fn motes_shade({parameters}rows: array<vec4f, {}>) -> vec4f {{ return shade(Fragment({})); }}",
            limits::FRAGMENT_NUMBERS / 4,
            members.join(", ")
        );
        LINK_FRAGMENT.get()?(code, &fields, &adapter)
    }
}

type FragmentLinker = fn(&Code, &str, &str) -> Result<String, CompileError>;

/// Checks and renames a fragment function's code, given the further fields of its struct and the function that calls it.
pub(crate) const LINK_FRAGMENT: OnDemand<FragmentLinker> =
    OnDemand::new(CodePart::Wgsl, "fragment", |code, fields, adapter| {
        let (module, info) = Contract::FRAGMENT.parse(code, fields, |_| adapter.into())?;
        Contract::FRAGMENT.link(module, &info, "user_")
    });
