//! Rewrites what naga accepts in the user's code, but some platforms refuse.

use std::collections::HashSet;

use naga::valid::ModuleInfo;
use naga::{
    Block, Expression, Function, Handle, Module, ScalarKind, Span, Statement, SwitchCase,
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

/// Makes each write to a vector's component at a run-time index into a `switch`. Direct3D's FXC compiler refuses such
/// a write.
pub(super) fn expand_indexed_writes(module: &mut Module, info: &ModuleInfo) {
    let Module { functions, types, .. } = module;
    for (handle, Function { body, expressions, .. }) in functions.iter_mut() {
        let type_of =
            |expression: Handle<Expression>| info[handle][expression].ty.inner_with(types);
        walk(body, false, &mut |statement, _| {
            let Statement::Store { pointer, value } = *statement else { return };
            let Expression::Access { base, index: selector } = expressions[pointer] else { return };
            let Some(pointee) = type_of(base).pointer_base_type() else { return };
            let TypeInner::Vector { size, .. } = *pointee.inner_with(types) else { return };
            let signed = type_of(selector).scalar_kind() == Some(ScalarKind::Sint);
            let case = |value, body| SwitchCase {
                value,
                body: Block::from_vec(body),
                fall_through: false,
            };
            let component = |index: u32| {
                let start = expressions.len();
                let pointer =
                    expressions.append(Expression::AccessIndex { base, index }, Span::UNDEFINED);
                let label =
                    if signed { SwitchValue::I32(index as i32) } else { SwitchValue::U32(index) };
                case(
                    label,
                    vec![
                        Statement::Emit(expressions.range_from(start)),
                        Statement::Store { pointer, value },
                    ],
                )
            };
            let cases =
                (0..size as u32).map(component).chain([case(SwitchValue::Default, Vec::new())]);
            *statement = Statement::Switch { selector, cases: cases.collect() };
        });
    }
}
