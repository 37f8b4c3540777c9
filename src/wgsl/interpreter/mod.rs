//! Runs WGSL on the CPU, by walking naga's form of it. The reference stepper runs users' code with this.
//!
//! It covers pure WGSL, which has no bindings, module variables, textures or derivatives.

mod built_ins;
mod operators;
#[cfg(test)]
mod tests;
mod value;

use naga::{
    Arena, ArraySize, Block, Expression, Function, Handle, Literal, Module, RelationalFunction,
    ScalarKind, Span, Statement, SwitchValue, Type, TypeInner,
};

pub(crate) use value::WgslValue;

use crate::limits;
use value::Lanes;

/// Why a call could not be finished.
#[derive(Debug)]
pub(crate) struct RunError {
    pub span: Span,
    pub message: &'static str,
    /// How often the loop at `span` had gone round, if it is one.
    turns: u64,
}

impl RunError {
    fn new(span: Span, message: &'static str) -> Self {
        Self { span, message, turns: 0 }
    }
}

const TOO_LONG: &str = "this does not end within the limit of 5 million operations";
const TOO_LARGE: &str = "this has more elements than the limit of 5 million";
const IMPURE: &str = "the reference stepper cannot run this, because it is not pure WGSL";

/// A validated module, ready to run.
#[derive(Debug)]
pub(crate) struct Interpreter {
    module: Module,
    /// The value of each of the module's constant expressions that has one.
    constants: Vec<WgslValue>,
}

impl Interpreter {
    pub fn new(module: Module) -> Self {
        let mut interpreter = Self { module, constants: Vec::new() };
        // An expression refers only to earlier ones. One that fails here fails again if it is ever used.
        let (mut run, mut frame) =
            (Execution::new(&interpreter), CallFrame::global(&interpreter.module));
        for (handle, _) in interpreter.module.global_expressions.iter() {
            frame.values[handle.index()] = run.evaluate(&frame, handle).unwrap_or_default();
        }
        interpreter.constants = frame.values;
        interpreter
    }

    /// Calls a function whose first parameter is a pointer to `variable`, and returns what the variable then holds.
    /// With no function of that name, the variable is unchanged.
    pub fn call(
        &self,
        name: &str,
        variable: WgslValue,
        others: &[WgslValue],
    ) -> Result<WgslValue, RunError> {
        let Some(function) = self.function(name) else { return Ok(variable) };
        let mut run = Execution::new(self);
        run.stack.push(variable);
        run.call(function, [&[WgslValue::Pointer(0, Vec::new())], others].concat())?;
        Ok(run.stack.swap_remove(0))
    }

    /// Calls a function of values, and returns its result.
    pub fn evaluate(&self, name: &str, arguments: Vec<WgslValue>) -> Result<WgslValue, RunError> {
        self.function(name).map_or(Ok(WgslValue::Nothing), |function| {
            Execution::new(self).call(function, arguments)
        })
    }

    fn function(&self, name: &str) -> Option<Handle<Function>> {
        self.module.functions.fetch_if(|function| function.name.as_deref() == Some(name))
    }
}

/// One call from outside.
struct Execution<'a> {
    interpreter: &'a Interpreter,
    /// The variables of all the functions that are running.
    stack: Vec<WgslValue>,
    operations: u64,
}

/// One running function.
struct CallFrame<'a> {
    expressions: &'a Arena<Expression>,
    /// Each expression's latest value.
    values: Vec<WgslValue>,
    arguments: Vec<WgslValue>,
    /// Where its variables start in the stack.
    first_variable: usize,
}

impl<'a> CallFrame<'a> {
    fn new(
        expressions: &'a Arena<Expression>,
        arguments: Vec<WgslValue>,
        first_variable: usize,
    ) -> Self {
        Self {
            expressions,
            values: vec![WgslValue::Nothing; expressions.len()],
            arguments,
            first_variable,
        }
    }

    fn global(module: &'a Module) -> Self {
        Self::new(&module.global_expressions, Vec::new(), 0)
    }
}

/// How a block ended.
enum BlockExit {
    End,
    Break,
    Continue,
    Return(WgslValue),
}

impl<'a> Execution<'a> {
    fn new(interpreter: &'a Interpreter) -> Self {
        Self { interpreter, stack: Vec::new(), operations: 0 }
    }

    /// Counts work, which bounds both the time and the memory of a call.
    fn spend(
        &mut self,
        operations: usize,
        span: Span,
        message: &'static str,
    ) -> Result<(), RunError> {
        self.operations += operations as u64;
        if self.operations > limits::CODE_OPERATIONS {
            Err(RunError::new(span, message))
        } else {
            Ok(())
        }
    }

    fn call(
        &mut self,
        handle: Handle<Function>,
        arguments: Vec<WgslValue>,
    ) -> Result<WgslValue, RunError> {
        let functions = &self.interpreter.module.functions;
        let function = &functions[handle];
        self.spend(function.expressions.len(), functions.get_span(handle), TOO_LONG)?;
        let mut frame = CallFrame::new(&function.expressions, arguments, self.stack.len());
        for (handle, variable) in function.local_variables.iter() {
            let value = match variable.init {
                Some(init) => self.value(&frame, init)?,
                None => self.zero(variable.ty, function.local_variables.get_span(handle))?,
            };
            self.stack.push(value);
        }
        let exit = self.block(&mut frame, &function.body)?;
        self.stack.truncate(frame.first_variable);
        Ok(if let BlockExit::Return(value) = exit { value } else { WgslValue::Nothing })
    }

    fn block(&mut self, frame: &mut CallFrame, block: &Block) -> Result<BlockExit, RunError> {
        for (statement, span) in block.span_iter() {
            match self.statement(frame, statement, *span)? {
                BlockExit::End => {}
                exit => return Ok(exit),
            }
        }
        Ok(BlockExit::End)
    }

    fn statement(
        &mut self,
        frame: &mut CallFrame,
        statement: &Statement,
        span: Span,
    ) -> Result<BlockExit, RunError> {
        self.spend(1, span, TOO_LONG)?;
        match statement {
            Statement::Emit(range) => {
                for handle in range.clone() {
                    frame.values[handle.index()] = self.evaluate(frame, handle)?;
                }
            }
            Statement::Block(inner) => return self.block(frame, inner),
            Statement::If { condition, accept, reject } => {
                let holds = self.word(frame, *condition)? != 0;
                return self.block(frame, if holds { accept } else { reject });
            }
            Statement::Switch { selector, cases } => return self.switch(frame, *selector, cases),
            Statement::Loop { body, continuing, break_if } => {
                let mut turns = 0;
                // Of the loops that are running, the one that has gone round most often is to blame.
                return self.repeat(frame, [body, continuing], *break_if, &mut turns).map_err(
                    |error| {
                        if error.message == TOO_LONG && turns > error.turns {
                            RunError { span, turns, ..error }
                        } else {
                            error
                        }
                    },
                );
            }
            Statement::Break => return Ok(BlockExit::Break),
            Statement::Continue => return Ok(BlockExit::Continue),
            Statement::Return { value } => {
                let value = value.map(|value| self.value(frame, value)).transpose()?;
                return Ok(BlockExit::Return(value.unwrap_or_default()));
            }
            Statement::Store { pointer, value } => {
                if let WgslValue::Pointer(variable, path) = self.value(frame, *pointer)? {
                    let value = self.value(frame, *value)?;
                    let copied = self.stack[variable].set_part(&path, value);
                    self.spend(copied, span, TOO_LONG)?;
                }
            }
            Statement::Call { function, arguments, result } => {
                let arguments = arguments
                    .iter()
                    .map(|argument| self.value(frame, *argument))
                    .collect::<Result<_, _>>()?;
                let value = self.call(*function, arguments)?;
                if let Some(result) = result {
                    frame.values[result.index()] = value;
                }
            }
            _ => return Err(RunError::new(span, IMPURE)),
        }
        Ok(BlockExit::End)
    }

    fn switch(
        &mut self,
        frame: &mut CallFrame,
        selector: Handle<Expression>,
        cases: &[naga::SwitchCase],
    ) -> Result<BlockExit, RunError> {
        let selector = self.word(frame, selector)?;
        let find =
            |wanted: &[SwitchValue]| cases.iter().position(|case| wanted.contains(&case.value));
        let first = find(&[SwitchValue::U32(selector), SwitchValue::I32(selector as i32)])
            .or(find(&[SwitchValue::Default]));
        for case in &cases[first.unwrap_or(cases.len())..] {
            match self.block(frame, &case.body)? {
                BlockExit::End if case.fall_through => {}
                BlockExit::End | BlockExit::Break => break,
                exit => return Ok(exit),
            }
        }
        Ok(BlockExit::End)
    }

    fn repeat(
        &mut self,
        frame: &mut CallFrame,
        [body, continuing]: [&Block; 2],
        break_if: Option<Handle<Expression>>,
        turns: &mut u64,
    ) -> Result<BlockExit, RunError> {
        loop {
            *turns += 1;
            self.spend(1, Span::UNDEFINED, TOO_LONG)?;
            match self.block(frame, body)? {
                BlockExit::End | BlockExit::Continue => self.block(frame, continuing)?,
                BlockExit::Break => return Ok(BlockExit::End),
                exit @ BlockExit::Return(_) => return Ok(exit),
            };
            if break_if.map_or(Ok(0), |condition| self.word(frame, condition))? != 0 {
                return Ok(BlockExit::End);
            }
        }
    }

    /// The value that an expression had when it was last emitted. Constants, arguments and variables are never emitted.
    fn value(
        &mut self,
        frame: &CallFrame,
        handle: Handle<Expression>,
    ) -> Result<WgslValue, RunError> {
        match &frame.values[handle.index()] {
            WgslValue::Nothing => self.evaluate(frame, handle),
            value => Ok(value.clone()),
        }
    }

    /// The bits of a scalar.
    fn word(&mut self, frame: &CallFrame, handle: Handle<Expression>) -> Result<u32, RunError> {
        Ok(self.value(frame, handle)?.lanes().bits[0])
    }

    fn evaluate(
        &mut self,
        frame: &CallFrame,
        handle: Handle<Expression>,
    ) -> Result<WgslValue, RunError> {
        let (Interpreter { module, constants }, span) =
            (self.interpreter, frame.expressions.get_span(handle));
        self.spend(1, span, TOO_LONG)?;
        let mut value = |handle| self.value(frame, handle);
        Ok(match frame.expressions[handle] {
            Expression::Literal(Literal::F32(number)) => number.into(),
            Expression::Literal(Literal::U32(number)) => {
                Lanes::scalar(ScalarKind::Uint, number).into()
            }
            Expression::Literal(Literal::I32(number)) => {
                Lanes::scalar(ScalarKind::Sint, number as u32).into()
            }
            Expression::Literal(Literal::Bool(holds)) => {
                Lanes::scalar(ScalarKind::Bool, holds.into()).into()
            }
            Expression::Constant(constant) => {
                let init = module.constants[constant].init;
                match constants.get(init.index()) {
                    Some(WgslValue::Nothing) | None => {
                        self.evaluate(&CallFrame::global(module), init)?
                    }
                    Some(known) => known.clone(),
                }
            }
            Expression::ZeroValue(ty) => self.zero(ty, span)?,
            Expression::Compose { ty, ref components } => {
                let parts =
                    components.iter().map(|part| value(*part)).collect::<Result<Vec<_>, _>>()?;
                self.spend(parts.len(), span, TOO_LONG)?;
                match module.types[ty].inner {
                    TypeInner::Vector { size, scalar } => {
                        let mut lanes = parts
                            .iter()
                            .map(WgslValue::lanes)
                            .flat_map(|part| part.bits.into_iter().take(part.len.into()));
                        Lanes::from_fn(scalar.kind, size as u8, |_| {
                            lanes.next().unwrap_or_default()
                        })
                        .into()
                    }
                    _ => WgslValue::composite(parts),
                }
            }
            Expression::Access { base, index } => {
                value(base)?.part(&value(index)?.lanes().bits[..1])
            }
            Expression::AccessIndex { base, index } => value(base)?.part(&[index]),
            Expression::Splat { size, value: scalar } => {
                let scalar = value(scalar)?.lanes();
                Lanes::from_fn(scalar.kind, size as u8, |_| scalar.bits[0]).into()
            }
            Expression::Swizzle { size, vector, pattern } => {
                let vector = value(vector)?.lanes();
                Lanes::from_fn(vector.kind, size as u8, |nth| vector.bits[pattern[nth] as usize])
                    .into()
            }
            Expression::FunctionArgument(index) => frame.arguments[index as usize].clone(),
            Expression::LocalVariable(variable) => {
                WgslValue::Pointer(frame.first_variable + variable.index(), Vec::new())
            }
            Expression::Load { pointer } => match value(pointer)? {
                WgslValue::Pointer(variable, path) => self.stack[variable].part(&path),
                _ => return Err(RunError::new(span, IMPURE)),
            },
            Expression::Unary { op, expr } => operators::unary(op, value(expr)?.lanes()).into(),
            Expression::Binary { op, left, right } => {
                operators::binary(op, &value(left)?, &value(right)?)
            }
            Expression::Select { condition, accept, reject } => {
                let [condition, accept, reject] =
                    [value(condition)?, value(accept)?, value(reject)?].map(|value| value.lanes());
                let chosen = |nth| {
                    if condition.lane(nth) != 0 { accept.lane(nth) } else { reject.lane(nth) }
                };
                Lanes::from_fn(accept.kind, accept.len, chosen).into()
            }
            Expression::Relational {
                fun: fun @ (RelationalFunction::All | RelationalFunction::Any),
                argument,
            } => {
                let Lanes { len, bits, .. } = value(argument)?.lanes();
                let needed = if fun == RelationalFunction::All { len.into() } else { 1 };
                Lanes::scalar(ScalarKind::Bool, (bits.iter().sum::<u32>() >= needed).into()).into()
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let mut optional =
                    |handle: Option<_>| handle.map_or(Ok(WgslValue::Nothing), &mut value);
                let arguments =
                    [optional(Some(arg))?, optional(arg1)?, optional(arg2)?, optional(arg3)?];
                built_ins::call(fun, arguments.each_ref()).ok_or(RunError::new(span, IMPURE))?
            }
            Expression::As { expr, kind, convert } => match value(expr)? {
                // A matrix converts only to its own type, since the only float is `f32`.
                matrix @ WgslValue::Composite(_) => matrix,
                other if convert.is_some() => operators::convert(other.lanes(), kind).into(),
                other => Lanes { kind, ..other.lanes() }.into(),
            },
            _ => return Err(RunError::new(span, IMPURE)),
        })
    }

    fn zero(&mut self, ty: Handle<Type>, span: Span) -> Result<WgslValue, RunError> {
        let zeros = |kind, len| WgslValue::from(Lanes::from_fn(kind, len, |_| 0));
        Ok(match self.interpreter.module.types[ty].inner {
            TypeInner::Scalar(scalar) => zeros(scalar.kind, 1),
            TypeInner::Vector { size, scalar } => zeros(scalar.kind, size as u8),
            TypeInner::Matrix { columns, rows, scalar } => {
                WgslValue::composite(vec![zeros(scalar.kind, rows as u8); columns as usize])
            }
            TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
                let is_too_large = u64::from(count.get()) > limits::CODE_OPERATIONS;
                self.spend(
                    count.get() as usize,
                    span,
                    if is_too_large { TOO_LARGE } else { TOO_LONG },
                )?;
                WgslValue::composite(std::iter::repeat_n(
                    self.zero(base, span)?,
                    count.get() as usize,
                ))
            }
            TypeInner::Struct { ref members, .. } => {
                self.spend(members.len(), span, TOO_LONG)?;
                let members = members.iter().map(|member| self.zero(member.ty, span));
                WgslValue::Composite(members.collect::<Result<_, _>>()?)
            }
            _ => return Err(RunError::new(span, IMPURE)),
        })
    }
}
