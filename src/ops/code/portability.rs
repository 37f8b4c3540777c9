//! Rewrites what naga accepts in the user's code, but some platforms refuse.

use std::collections::HashSet;

use naga::valid::ModuleInfo;
use naga::{
    Arena, Block, Expression, Function, Handle, Module, ScalarKind, Span, Statement, SwitchCase,
    SwitchValue, TypeInner,
};

/// The blocks that are directly inside a statement.
fn inner_blocks(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(inner) => vec![inner],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        _ => Vec::new(),
    }
}

/// Visits each statement, and tells `visit` whether some pixels may skip it. Returns whether the block can leave its
/// function.
fn walk(block: &mut Block, in_branch: bool, visit: &mut impl FnMut(&mut Statement, bool)) -> bool {
    let mut leaves = false;
    for statement in block.iter_mut() {
        let branches = !matches!(statement, Statement::Block(_));
        let in_branch = in_branch || leaves;
        for inner in inner_blocks(statement) {
            leaves |= walk(inner, in_branch || branches, visit);
        }
        visit(statement, in_branch);
        leaves |= matches!(statement, Statement::Return { .. } | Statement::Kill);
    }
    leaves
}

/// Makes each call of `texel` that some pixels may skip into a call of `texel_in_branch`. WGSL allows derivatives
/// only where all pixels run the same code.
pub(super) fn redirect_sampling_in_branches(module: &mut Module) {
    let find = |name| module.functions.fetch_if(|function| function.name.as_deref() == Some(name));
    let (Some(texel), Some(replacement)) = (find("texel"), find("texel_in_branch")) else { return };
    let mut called_in_branch = HashSet::new();
    // A function comes before its callers, so this order visits the callers first.
    for (handle, Function { body, expressions, .. }) in module.functions.iter_mut().rev() {
        walk(body, called_in_branch.contains(&handle), &mut |statement, in_branch| {
            let (Statement::Call { function, result, .. }, true) = (statement, in_branch) else {
                return;
            };
            called_in_branch.insert(*function);
            if *function == texel {
                *function = replacement;
                result
                    .iter()
                    .for_each(|result| expressions[*result] = Expression::CallResult(replacement));
            }
        });
    }
}

/// An index into a vector or a matrix.
#[derive(Clone, Copy)]
enum PartIndex {
    Constant(u32),
    /// `count` is the number of components or columns.
    AtRunTime {
        selector: Handle<Expression>,
        signed: bool,
        count: u32,
    },
}

/// Makes each write to part of a vector or a matrix at a run-time index into a `switch`. Direct3D's FXC compiler refuses
/// such a write.
pub(super) fn expand_indexed_writes(module: &mut Module, info: &ModuleInfo) {
    let Module { functions, types, .. } = module;
    for (handle, Function { body, expressions, .. }) in functions.iter_mut() {
        let type_of =
            |expression: Handle<Expression>| info[handle][expression].ty.inner_with(types);
        let count_in = |pointer| match *type_of(pointer).pointer_base_type()?.inner_with(types) {
            TypeInner::Vector { size: count, .. } | TypeInner::Matrix { columns: count, .. } => {
                Some(count as u32)
            }
            _ => None,
        };
        walk(body, false, &mut |statement, _| {
            let Statement::Store { mut pointer, value } = *statement else { return };
            let mut indices = Vec::new();
            while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } =
                expressions[pointer]
                && let Some(count) = count_in(base)
            {
                indices.extend(match expressions[pointer] {
                    Expression::Access { index: selector, .. } => {
                        let signed = type_of(selector).scalar_kind() == Some(ScalarKind::Sint);
                        Some(PartIndex::AtRunTime { selector, signed, count })
                    }
                    Expression::AccessIndex { index, .. } => Some(PartIndex::Constant(index)),
                    _ => None,
                });
                pointer = base;
            }
            if indices.iter().any(|index| matches!(index, PartIndex::AtRunTime { .. })) {
                *statement = store_part(expressions, pointer, &indices, value);
            }
        });
    }
}

/// Stores `value` in the part of `base` that `indices` lead to, from the last to the first. It uses only constant indices.
fn store_part(
    expressions: &mut Arena<Expression>,
    base: Handle<Expression>,
    indices: &[PartIndex],
    value: Handle<Expression>,
) -> Statement {
    let Some((outermost, rest)) = indices.split_last() else {
        return Statement::Store { pointer: base, value };
    };
    let mut store_at = |index: u32| {
        let start = expressions.len();
        let part = expressions.append(Expression::AccessIndex { base, index }, Span::UNDEFINED);
        let emit = Statement::Emit(expressions.range_from(start));
        Block::from_vec(vec![emit, store_part(expressions, part, rest, value)])
    };
    match *outermost {
        PartIndex::Constant(index) => Statement::Block(store_at(index)),
        PartIndex::AtRunTime { selector, signed, count } => {
            // The default is the last part, which is also where wgpu sends an index that is too large.
            let case = |index: u32| {
                let value = match signed {
                    _ if index == count - 1 => SwitchValue::Default,
                    true => SwitchValue::I32(index as i32),
                    false => SwitchValue::U32(index),
                };
                SwitchCase { value, body: store_at(index), fall_through: false }
            };
            Statement::Switch { selector, cases: (0..count).map(case).collect() }
        }
    }
}
