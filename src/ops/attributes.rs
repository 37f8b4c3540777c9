//! The attributes that a template declares: where they are stored, how they start and how they are inherited.
//! Twin: `shaders/ops/attributes.wgsl`.

use std::sync::Arc;

use super::inputs::Input;
use super::prelude::*;
use super::{CompileError, Scope, Values, code, parts};
use crate::abi::{Attributes, ParticleEvent};
use crate::diagnostics::suggestion;
use crate::effect::{Attribute, Emitter, Numbers};

/// The built-in inputs that a template can declare, so that they are reported.
const REPORTED: [&str; 6] =
    ["birth_position", "birth_normal", "seed", "index", "speed", "distance"];
/// Other built-in names can be hidden by a declaration. These cannot, because `Set` or custom code uses them.
const TAKEN: [&str; 7] = ["position", "velocity", "colour", "size", "spin", "mass", "alive"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DeclaredAttribute {
    pub name: String,
    pub input: Input,
    inherits: bool,
    /// If any template inherits an attribute of this name and size: the index of its first number in an event.
    passed_at: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct AttributeTable(pub Vec<DeclaredAttribute>);

/// Gives each size the index of its first number in rows of four, with no value across two rows. Returns `None` if the
/// rows would have more than `most` numbers.
pub(super) fn pack_rows(sizes: impl Iterator<Item = u32>, most: usize) -> Option<Vec<u32>> {
    let mut filled = vec![0; most / 4];
    let place = |size: u32| {
        let row = filled.iter().position(|filled| filled + size <= 4)?;
        filled[row] += size;
        Some(4 * row as u32 + filled[row] - size)
    };
    sizes.map(place).collect()
}

impl AttributeTable {
    /// `scope` has the effect's parameters.
    pub fn new(attributes: &[Attribute], scope: &Scope) -> Result<Self, CompileError> {
        at_most("the number of attributes", attributes.len(), limits::ATTRIBUTES)
            .map_err(|error| error.at("attributes"))?;
        let mut table = Self::default();
        for (index, attribute) in attributes.iter().enumerate() {
            let input = table
                .place(attribute, scope)
                .map_err(|error| error.within("attribute", index, &attribute.name))?;
            let name = attribute.name.clone();
            table.0.push(DeclaredAttribute {
                name,
                input,
                inherits: attribute.inherited,
                passed_at: None,
            });
        }
        let numbers = table.0.iter().map(|attribute| attribute.input.size() as usize).sum();
        at_most("the count of numbers in attributes", numbers, limits::ATTRIBUTE_NUMBERS)
            .map_err(|error| error.at("attributes"))?;
        Ok(table)
    }

    fn place(&self, attribute: &Attribute, scope: &Scope) -> Result<Input, CompileError> {
        let name = &attribute.name[..];
        if !code::IS_FIELD_NAME.get()?(name) {
            return Err(CompileError::from("its name must be a word that WGSL allows for a field")
                .at("name"));
        } else if TAKEN.contains(&name) {
            return Err(
                CompileError::from("every particle has this already; `Set` changes it").at("name")
            );
        } else if self.find(name).is_some() || scope.parameters.borrow().declared(name).is_some() {
            return Err(
                CompileError::from("a parameter or another attribute has this name").at("name")
            );
        } else if let Some(input) = Input::built_in(name).filter(|_| REPORTED.contains(&name)) {
            let is_plain = attribute.start == 0.0.into() && !attribute.inherited;
            return if is_plain {
                Ok(input)
            } else {
                Err("it is built in, so it has no `start` and is not `inherited`".into())
            };
        }
        let mut values =
            Values::new(Scope { attributes: Arc::new(self.clone()), ..scope.detached() });
        let size = values.numbers(&attribute.start).size();
        values.end_part()?;
        Ok(Input::Attribute { place: self.last_place([size].into_iter())?, size })
    }

    /// The place of the `nth` number that the attributes leave free.
    pub(super) fn spare_place(&self, nth: usize) -> Result<u32, CompileError> {
        self.last_place(std::iter::repeat_n(1, nth + 1))
    }

    /// The place of the last of some further attributes, which have these sizes.
    fn last_place(&self, sizes: impl Iterator<Item = u32>) -> Result<u32, CompileError> {
        let sizes = self.stored().map(|attribute| attribute.input.size()).chain(sizes);
        let place =
            pack_rows(sizes, limits::ATTRIBUTE_NUMBERS).and_then(|places| places.last().copied());
        place.ok_or(
            format!("the attributes do not fit in {} numbers", limits::ATTRIBUTE_NUMBERS).into(),
        )
    }

    /// Gives the attributes that any of an effect's templates inherits their places in an event.
    pub fn link(tables: &mut [Self]) -> Result<(), CompileError> {
        let key = |attribute: &DeclaredAttribute| (attribute.name.clone(), attribute.input.size());
        let mut inherited: Vec<_> = tables
            .iter()
            .flat_map(Self::stored)
            .filter(|attribute| attribute.inherits)
            .map(key)
            .collect();
        inherited.sort_by(|a, b| b.1.cmp(&a.1).then(a.cmp(b)));
        inherited.dedup();
        let places = pack_rows(inherited.iter().map(|(_, size)| *size), limits::INHERITED_NUMBERS)
            .ok_or(format!(
                "the inherited attributes do not fit in {} numbers",
                limits::INHERITED_NUMBERS
            ))?;
        for attribute in tables.iter_mut().flat_map(|table| &mut table.0) {
            attribute.passed_at = inherited
                .iter()
                .position(|known| *known == key(attribute))
                .map(|index| places[index]);
        }
        Ok(())
    }

    pub(super) fn find(&self, name: &str) -> Option<Input> {
        self.0.iter().find(|attribute| attribute.name == name).map(|attribute| attribute.input)
    }

    /// The attributes that are not built in.
    pub fn stored(&self) -> impl Iterator<Item = &DeclaredAttribute> {
        self.0.iter().filter(|attribute| matches!(attribute.input, Input::Attribute { .. }))
    }

    /// What reporting the attributes reads.
    pub fn reads(&self) -> Attributes {
        self.0.iter().map(|attribute| attribute.input.reads()).collect()
    }

    /// The attributes' numbers one after another, for a particle whose space has its zero at `origin`.
    pub fn report(&self, p: &Particle, origin: Vec3) -> [f32; limits::ATTRIBUTE_NUMBERS] {
        let mut numbers = self.0.iter().flat_map(|attribute| {
            let row = match (attribute.input, &attribute.name[..]) {
                (Input::Attribute { place, .. }, _) => attribute_at(p.declared(), place),
                (_, "birth_position") => (origin + p.birth_position).extend(0.0),
                (_, "birth_normal") => normalise(p.birth_normal).extend(0.0),
                (_, "seed") => {
                    Vec4::splat(super::EvalContext::at(0.0, p.key, p.key).particle_random())
                }
                (_, "index") => Vec4::splat(p.number as f32),
                (_, "speed") => Vec4::splat(p.velocity.length()),
                _ => Vec4::splat(p.distance),
            };
            row.to_array().into_iter().take(attribute.input.size() as usize)
        });
        std::array::from_fn(|_| numbers.next().unwrap_or(0.0))
    }

    /// The place, the size and the place in an event of each attribute that children can inherit.
    fn passed(&self) -> impl Iterator<Item = [u32; 3]> {
        self.0.iter().filter_map(|attribute| match attribute.input {
            Input::Attribute { place, size } => Some([place, size, attribute.passed_at?]),
            _ => None,
        })
    }

    pub fn passes_any(&self) -> bool {
        self.passed().next().is_some()
    }

    pub fn inherits(&self) -> bool {
        self.0.iter().any(|attribute| attribute.inherits)
    }

    /// Refuses an inherited attribute that the `others` have only with another size, since it would never be inherited.
    pub fn check_sizes<'a>(
        &self,
        others: impl Iterator<Item = &'a Self> + Clone,
    ) -> Result<(), CompileError> {
        for (index, own) in self.0.iter().enumerate().filter(|(_, own)| own.inherits) {
            let sizes: Vec<_> =
                others.clone().filter_map(|table| table.find(&own.name)).map(Input::size).collect();
            if let Some(size) = sizes.first().filter(|_| !sizes.contains(&own.input.size())) {
                let reason = format!(
                    "its `start` must have {size} number(s), as the attribute that it inherits has"
                );
                return Err(CompileError::from(reason).within("attribute", index, &own.name));
            }
        }
        Ok(())
    }

    /// Copies the attributes that children can inherit to a particle's event.
    pub fn pass_on(&self, p: &Particle, event: &mut ParticleEvent) {
        for [place, size, at] in self.passed() {
            set_attribute_at(&mut event.attributes, at, size, attribute_at(p.declared(), place));
            event.attribute_mask |= 1 << at;
        }
    }

    /// The same function in WGSL.
    pub fn pass_on_wgsl(&self) -> String {
        let calls = self.passed().map(|[place, size, at]| {
            format!("pass_attribute(p, event, {place}u, {size}u, {at}u);\n")
        });
        format!(
            "fn pass_on(p: ptr<function, Particle>, event: ptr<function, ParticleEvent>) {{\n{}}}\n",
            calls.collect::<String>()
        )
    }
}

/// Adds the ops that start an emitter's particles' attributes.
pub(super) fn lower(ops: &mut Builder, emitter: &Emitter) -> Lowered {
    let table = ops.scope.attributes.clone();
    let names = || table.stored().map(|attribute| &attribute.name[..]);
    if let Some((name, _)) =
        emitter.attributes.iter().find(|(name, _)| names().all(|known| known != name))
    {
        return Err(CompileError::from(format!(
            "its template has no attribute `{name}`{}",
            suggestion(name, names())
        ))
        .at("attributes"));
    }
    ops.begin_part(parts::ATTRIBUTES);
    for (declared, authored) in table.0.iter().zip(&ops.template.model.attributes) {
        let Input::Attribute { place, size } = declared.input else { continue };
        let replacement = emitter.attributes.iter().rfind(|(name, _)| *name == declared.name);
        let start: &Numbers = replacement.map_or(&authored.start, |(_, start)| start);
        let value = ops.numbers(start);
        ops.end_part()
            .and(value.fits(&declared.name, &[size]))
            .map_err(|error| error.at("attributes"))?;
        let inherited_at =
            declared.passed_at.filter(|_| declared.inherits).unwrap_or(crate::abi::NONE);
        let mut op =
            op!(start_attribute(value, place, size, inherited_at)).writes(declared.input.reads());
        op.starts = Some(declared.input);
        ops.at_birth(op);
    }
    Ok(())
}

/// The row that has `place`, rotated so that the number at `place` comes first.
pub(super) fn attribute_at(rows: &[Vec4], place: u32) -> Vec4 {
    [0, 1, 2, 3].map(|lane| rows[place as usize / 4][(place as usize + lane) % 4]).into()
}

pub(super) fn set_attribute_at(rows: &mut [Vec4], place: u32, size: u32, value: Vec4) {
    let (place, size) = (place as usize, size as usize);
    rows[place / 4].as_mut()[place % 4..][..size].copy_from_slice(&value.as_ref()[..size]);
}

fn start_attribute(
    p: &mut Particle,
    cx: &Context,
    value: Vec4,
    place: u32,
    size: u32,
    inherited_at: u32,
) {
    let parent = cx
        .globals
        .birth
        .map(|birth| &birth.parent)
        .filter(|parent| parent.attribute_mask.unbounded_shr(inherited_at) & 1 != 0);
    set_attribute_at(
        p.declared_mut(),
        place,
        size,
        parent.map_or(value, |parent| attribute_at(&parent.attributes, inherited_at)),
    );
}
