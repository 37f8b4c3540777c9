//! Joins the user's fragment functions to the inputs that they read from their particles.

use super::{Contract, names_field};
use crate::abi::Attributes;
use crate::effect::Code;
use crate::limits;
use crate::ops::attributes::pack_rows;
use crate::ops::inputs::{Input, padded, swizzle};
use crate::ops::{CompileError, Scope};

/// The inputs that a renderer's fragment functions name, which expansion writes to each record.
#[derive(Debug, Default)]
pub(crate) struct FragmentInputs(Vec<FragmentInput>);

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
        let places =
            pack_rows(named.iter().map(|(_, input)| input.size()), limits::FRAGMENT_NUMBERS)
                .ok_or(format!(
                    "its shaders read more than {} numbers of a particle",
                    limits::FRAGMENT_NUMBERS
                ))?;
        Ok(Self(
            named
                .into_iter()
                .zip(places)
                .map(|((name, input), place)| FragmentInput { name, input, place })
                .collect(),
        ))
    }

    /// How many rows of a record the inputs take.
    pub fn rows(&self) -> u32 {
        self.0.iter().map(|input| input.place / 4 + 1).max().unwrap_or(0)
    }

    pub fn reads(&self) -> Attributes {
        self.0.iter().map(|named| named.input.reads()).collect()
    }

    /// Returns `fragment_inputs`, which packs the inputs.
    pub fn wgsl(&self) -> String {
        let store = |FragmentInput { input, place, .. }: &FragmentInput| {
            let (row, size, value) =
                (place / 4, input.size(), padded(&input.wgsl(0), input.size()));
            format!("rows[{row}] = with_attribute(rows[{row}], {place}u, {size}u, {value});\n")
        };
        format!(
            "fn fragment_inputs(p: ptr<function, Particle>, cx: EvalContext) -> array<vec4f, 4> {{\nvar rows: array<vec4f, 4>;\n{}return rows;\n}}\n",
            self.0.iter().map(store).collect::<String>()
        )
    }

    /// Returns the code, with the `user_motes_shade` that `shaders/render/draw/custom.wgsl` calls.
    pub fn link(&self, code: &Code) -> Result<String, CompileError> {
        let named = || self.0.iter().filter(|input| names_field(code, &input.name));
        let fields: String = named()
            .map(|named| format!("{}: {},\n", named.name, named.input.wgsl_type()))
            .collect();
        let parameters = FIELDS.map(|(name, wgsl_type)| format!("{name}: {wgsl_type}, ")).concat();
        let inputs = named().map(|named| {
            format!("rows[{}].{}", named.place / 4, swizzle(named.place, named.input.size()))
        });
        let members: Vec<_> = FIELDS.iter().map(|field| field.0.to_owned()).chain(inputs).collect();
        let adapter = format!(
            "fn motes_shade({parameters}rows: array<vec4f, 4>) -> vec4f {{ return shade(Fragment({})); }}",
            members.join(", ")
        );
        let (module, info) = Contract::FRAGMENT.parse(code, &fields, |_| adapter.clone())?;
        Contract::FRAGMENT.link(module, &info, "user_")
    }
}
