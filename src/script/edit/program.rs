//! A file's expressions and statements, with each name tied to its definition. full_moon parses them.
//!
//! Only edits need this, so a load never waits for it.

use std::collections::HashMap;
use std::ops::Range;

use full_moon::ast::{self, BinOp, Block, Expression, FunctionArgs, Prefix, Stmt, Suffix, Var};
use full_moon::tokenizer::TokenReference;

use super::literal::Literal;
use crate::script::syntax::lexer::{Tokens, word_at};
use crate::script::syntax::table::PathStep;

/// The index of an expression in its [`Program`].
pub type NodeId = usize;

pub struct Node {
    pub range: Range<usize>,
    pub kind: NodeKind,
}

pub enum NodeKind {
    Literal(Literal),
    Nil,
    /// The index of a variable.
    Name(usize),
    Field(NodeId, PathStep),
    /// With the entries that later statements assign.
    Table(Vec<(PathStep, NodeId)>),
    Call(Call),
    /// One of `+`, `-`, `*` and `/`.
    Arithmetic(char, NodeId, NodeId),
    Negation(NodeId),
    Or(NodeId, NodeId),
    /// An expression in parentheses.
    Group(NodeId),
    Function,
    Other,
}

pub struct Call {
    pub callee: NodeId,
    /// A method's first argument is its receiver.
    pub arguments: Vec<NodeId>,
    /// The byte of its `)`, if it has one.
    pub close: Option<usize>,
}

pub struct Variable {
    pub name: String,
    pub definition: Definition,
}

#[derive(Clone, Copy)]
pub enum Definition {
    Value(NodeId),
    Parameter {
        function: NodeId,
        index: usize,
    },
    /// A global that the file never assigns, such as `PI`.
    Predefined,
    /// A loop's variable, or one that is assigned more than once.
    Changing,
}

/// A call or an assignment, by the byte at which its name begins.
pub struct Written {
    /// The call, or the value that is assigned.
    pub node: NodeId,
    /// The statement that it is in.
    pub statement: Range<usize>,
    /// Whether that statement is a `return`, which nothing may follow.
    pub is_returned: bool,
}

#[derive(Default)]
pub struct Program {
    pub nodes: Vec<Node>,
    pub variables: Vec<Variable>,
    pub written: HashMap<usize, Written>,
    /// What the file returns.
    pub returned: Option<NodeId>,
    by_range: HashMap<Range<usize>, NodeId>,
}

impl Program {
    /// Empty for a text that full_moon cannot parse. Call it on a thread with a stack of `STACK_BYTES`.
    pub fn parse(text: &str) -> Self {
        // Spaces in place of a byte order mark keep every offset.
        let plain = text.strip_prefix('\u{feff}').map_or_else(|| text.to_owned(), |rest| format!("   {rest}"));
        let Ok(ast) = full_moon::parse(&plain) else { return Self::default() };
        let mut reader =
            Reader { text, program: Self::default(), scope: Vec::new(), globals: HashMap::new(), statement: 0..0 };
        reader.program.returned = reader.block(ast.nodes());
        reader.program
    }

    /// The expression that is written in exactly these bytes.
    pub fn node_at(&self, range: Range<usize>) -> Option<NodeId> {
        self.by_range.get(&range).copied()
    }
}

struct Reader<'t> {
    text: &'t str,
    program: Program,
    /// The local variables in view, innermost last.
    scope: Vec<usize>,
    globals: HashMap<String, usize>,
    statement: Range<usize>,
}

fn span(node: &impl full_moon::node::Node) -> Range<usize> {
    node.range().map_or(0..0, |(start, end)| start.bytes()..end.bytes())
}

impl<'t> Reader<'t> {
    fn word(&self, token: &TokenReference) -> &'t str {
        self.text.get(span(token)).unwrap_or_default()
    }

    fn add(&mut self, range: Range<usize>, kind: NodeKind) -> NodeId {
        self.program.by_range.insert(range.clone(), self.program.nodes.len());
        self.program.nodes.push(Node { range, kind });
        self.program.nodes.len() - 1
    }

    fn note_written(&mut self, start: usize, node: NodeId) {
        let is_returned = word_at(self.text, self.statement.start) == "return";
        self.program.written.insert(start, Written { node, statement: self.statement.clone(), is_returned });
    }

    fn declare(&mut self, name: &str, definition: Definition) {
        self.scope.push(self.program.variables.len());
        self.program.variables.push(Variable { name: name.to_owned(), definition });
    }

    fn variable(&mut self, name: &str) -> usize {
        let variables = &mut self.program.variables;
        let local = self.scope.iter().copied().rfind(|&index| variables[index].name == name);
        local.unwrap_or_else(|| {
            *self.globals.entry(name.to_owned()).or_insert_with(|| {
                variables.push(Variable { name: name.to_owned(), definition: Definition::Predefined });
                variables.len() - 1
            })
        })
    }

    fn name(&mut self, token: &TokenReference) -> NodeId {
        let variable = self.variable(self.word(token));
        self.add(span(token), NodeKind::Name(variable))
    }

    /// Reads a block in a scope of its own, and gives the first value that it returns.
    fn block(&mut self, block: &Block) -> Option<NodeId> {
        let depth = self.scope.len();
        let outer = self.statement.clone();
        for statement in block.stmts() {
            self.statement = span(statement);
            self.statement(statement);
        }
        let mut returned = None;
        if let Some(last @ ast::LastStmt::Return(values)) = block.last_stmt() {
            self.statement = span(last);
            returned = self.expressions(values.returns()).first().copied();
        }
        self.scope.truncate(depth);
        self.statement = outer;
        returned
    }

    fn loop_body<'a>(&mut self, names: impl IntoIterator<Item = &'a TokenReference>, body: &Block) {
        let depth = self.scope.len();
        names.into_iter().for_each(|name| self.declare(self.word(name), Definition::Changing));
        self.block(body);
        self.scope.truncate(depth);
    }

    fn locals<'a>(&mut self, names: impl IntoIterator<Item = &'a TokenReference>, values: Vec<NodeId>) {
        for (index, name) in names.into_iter().enumerate() {
            self.declare(
                self.word(name),
                values.get(index).map_or(Definition::Changing, |&node| Definition::Value(node)),
            );
        }
    }

    fn local_function(&mut self, name: &TokenReference, body: &ast::FunctionBody) {
        let function = self.add(span(body), NodeKind::Function);
        self.declare(self.word(name), Definition::Value(function));
        self.function_body(function, body, false);
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::FunctionCall(call) => _ = self.chain(call.prefix(), call.suffixes()),
            Stmt::LocalAssignment(local) => {
                let values = self.expressions(local.expressions());
                self.locals(local.names(), values);
            }
            Stmt::ConstAssignment(local) => {
                let values = self.expressions(local.expressions());
                self.locals(local.names(), values);
            }
            Stmt::LocalFunction(local) => self.local_function(local.name(), local.body()),
            Stmt::ConstFunction(local) => self.local_function(local.name(), local.body()),
            Stmt::Assignment(assignment) => {
                let values = self.expressions(assignment.expressions());
                for (index, target) in assignment.variables().iter().enumerate() {
                    let value = values.get(index).copied().unwrap_or_else(|| self.add(0..0, NodeKind::Other));
                    self.note_written(span(target).start, value);
                    let target = self.var(target);
                    self.assign(target, value);
                }
            }
            Stmt::CompoundAssignment(compound) => {
                self.expression(compound.rhs());
                let target = self.var(compound.lhs());
                let unknown = self.add(0..0, NodeKind::Other);
                self.assign(target, unknown);
            }
            Stmt::FunctionDeclaration(declaration) => {
                let function = self.add(span(declaration.body()), NodeKind::Function);
                let method = declaration.name().method_name();
                let mut names = declaration.name().names().iter().chain(method);
                if let Some(first) = names.next() {
                    let first = self.name(first);
                    let target = names.fold(first, |table, name| self.field(table, name));
                    self.assign(target, function);
                }
                self.function_body(function, declaration.body(), method.is_some());
            }
            Stmt::Do(inner) => _ = self.block(inner.block()),
            Stmt::If(choice) => {
                self.expression(choice.condition());
                self.block(choice.block());
                for other in choice.else_if().into_iter().flatten() {
                    self.expression(other.condition());
                    self.block(other.block());
                }
                choice.else_block().map(|block| self.block(block));
            }
            Stmt::NumericFor(each) => self.loop_body([each.index_variable()], each.block()),
            Stmt::GenericFor(each) => {
                self.expressions(each.expressions());
                self.loop_body(each.names(), each.block());
            }
            Stmt::While(each) => _ = self.block(each.block()),
            Stmt::Repeat(each) => _ = self.block(each.block()),
            _ => {}
        }
    }

    /// The first assignment of a global or a table's entry defines it. After a second, its value is not known.
    fn assign(&mut self, target: NodeId, value: NodeId) {
        let unknown = self.add(0..0, NodeKind::Other);
        let Program { nodes, variables, .. } = &mut self.program;
        match &nodes[target].kind {
            NodeKind::Name(variable) => {
                let definition = &mut variables[*variable].definition;
                *definition = match (*definition, &nodes[value].kind) {
                    (Definition::Predefined, _) => Definition::Value(value),
                    // `seconds = seconds or 1` leaves what the caller gave.
                    (Definition::Parameter { .. }, NodeKind::Or(first, _)) if matches!(nodes[*first].kind, NodeKind::Name(same) if same == *variable) =>
                    {
                        let name = variables[*variable].name.clone();
                        return self.declare(&name, Definition::Value(value));
                    }
                    _ => Definition::Changing,
                };
            }
            NodeKind::Field(holder, step) => {
                let step = step.clone();
                if let Some(table) = table_named(nodes, variables, *holder)
                    && let NodeKind::Table(entries) = &mut nodes[table].kind
                {
                    match entries.iter_mut().find(|entry| entry.0 == step) {
                        Some(entry) => entry.1 = unknown,
                        None => entries.push((step, value)),
                    }
                }
            }
            _ => {}
        }
    }

    fn function_body(&mut self, function: NodeId, body: &ast::FunctionBody, is_method: bool) {
        let depth = self.scope.len();
        let parameters = body.parameters().iter().map(|parameter| self.text.get(span(parameter)).unwrap_or_default());
        let names: Vec<&str> = is_method.then_some("self").into_iter().chain(parameters).collect();
        for (index, name) in names.into_iter().enumerate() {
            self.declare(name, Definition::Parameter { function, index });
        }
        self.block(body.block());
        self.scope.truncate(depth);
    }

    fn expressions<'a>(&mut self, list: impl IntoIterator<Item = &'a Expression>) -> Vec<NodeId> {
        list.into_iter().map(|expression| self.expression(expression)).collect()
    }

    fn expression(&mut self, expression: &Expression) -> NodeId {
        let range = span(expression);
        let kind = match expression {
            Expression::Var(var) => return self.var(var),
            Expression::FunctionCall(call) => return self.chain(call.prefix(), call.suffixes()),
            Expression::TableConstructor(table) => return self.table(table),
            Expression::Function(function) => {
                let node = self.add(range, NodeKind::Function);
                self.function_body(node, function.body(), false);
                return node;
            }
            Expression::Parentheses { expression, .. } => NodeKind::Group(self.expression(expression)),
            Expression::BinaryOperator { lhs, binop, rhs } => {
                let [left, right] = [lhs, rhs].map(|side| self.expression(side));
                match binop {
                    BinOp::Plus(_) => NodeKind::Arithmetic('+', left, right),
                    BinOp::Minus(_) => NodeKind::Arithmetic('-', left, right),
                    BinOp::Star(_) => NodeKind::Arithmetic('*', left, right),
                    BinOp::Slash(_) => NodeKind::Arithmetic('/', left, right),
                    BinOp::Or(_) => NodeKind::Or(left, right),
                    _ => NodeKind::Other,
                }
            }
            Expression::UnaryOperator { unop: ast::UnOp::Minus(_), expression } => match **expression {
                Expression::Number(_) => self.literal(range.clone()),
                _ => NodeKind::Negation(self.expression(expression)),
            },
            Expression::Number(_) | Expression::String(_) | Expression::Symbol(_) => self.literal(range.clone()),
            Expression::IfExpression(choice) => {
                self.expressions([choice.if_expression(), choice.else_expression()]);
                NodeKind::Other
            }
            _ => NodeKind::Other,
        };
        self.add(range, kind)
    }

    fn literal(&self, range: Range<usize>) -> NodeKind {
        let tokens: Vec<_> = Tokens::new(self.text, range.start).take_while(|token| token.start < range.end).collect();
        match Literal::read(&tokens) {
            Some(literal) => NodeKind::Literal(literal),
            None if self.text.get(range) == Some("nil") => NodeKind::Nil,
            None => NodeKind::Other,
        }
    }

    fn step_of(&mut self, key: &Expression) -> Option<PathStep> {
        let key = self.expression(key);
        match &self.program.nodes[key].kind {
            NodeKind::Literal(Literal::Text(name)) => Some(PathStep::Key(name.clone())),
            NodeKind::Literal(Literal::Number(index)) if index.fract() == 0.0 => Some(PathStep::Index(*index as usize)),
            _ => None,
        }
    }

    fn table(&mut self, table: &ast::TableConstructor) -> NodeId {
        let mut entries = Vec::new();
        let mut position = 0;
        for field in table.fields() {
            let (step, value): (_, &Expression) = match field {
                ast::Field::NameKey { key, value, .. } => (Some(PathStep::Key(self.word(key).to_owned())), value),
                ast::Field::ExpressionKey { key, value, .. } => (self.step_of(key), value),
                ast::Field::NoKey(value) => {
                    position += 1;
                    (Some(PathStep::Index(position)), value)
                }
                _ => continue,
            };
            let value = self.expression(value);
            entries.extend(step.map(|step| (step, value)));
        }
        self.add(span(table), NodeKind::Table(entries))
    }

    fn var(&mut self, var: &Var) -> NodeId {
        match var {
            Var::Name(name) => self.name(name),
            Var::Expression(chain) => self.chain(chain.prefix(), chain.suffixes()),
            _ => self.add(span(var), NodeKind::Other),
        }
    }

    fn field(&mut self, holder: NodeId, name: &TokenReference) -> NodeId {
        let range = self.program.nodes[holder].range.start..span(name).end;
        self.add(range, NodeKind::Field(holder, PathStep::Key(self.word(name).to_owned())))
    }

    /// Reads `a.b[1]:c(…)`.
    fn chain<'a>(&mut self, prefix: &Prefix, suffixes: impl Iterator<Item = &'a Suffix>) -> NodeId {
        let start = span(prefix).start;
        let mut last_name = Some(start);
        let mut node = match prefix {
            Prefix::Name(name) => self.name(name),
            Prefix::Expression(inner) => self.expression(inner),
            _ => self.add(span(prefix), NodeKind::Other),
        };
        for suffix in suffixes {
            let called_name = last_name.take();
            node = match suffix {
                Suffix::Index(ast::Index::Dot { name, .. }) => {
                    last_name = Some(span(name).start);
                    self.field(node, name)
                }
                Suffix::Index(ast::Index::Brackets { brackets, expression }) => {
                    let kind = self.step_of(expression).map_or(NodeKind::Other, |step| NodeKind::Field(node, step));
                    self.add(start..span(brackets).end, kind)
                }
                Suffix::Call(ast::Call::AnonymousCall(arguments)) => self.call(node, None, arguments, called_name),
                Suffix::Call(ast::Call::MethodCall(method)) => {
                    let callee = self.field(node, method.name());
                    self.call(callee, Some(node), method.args(), Some(span(method.name()).start))
                }
                _ => node,
            };
        }
        node
    }

    fn call(&mut self, callee: NodeId, receiver: Option<NodeId>, given: &FunctionArgs, name: Option<usize>) -> NodeId {
        let mut arguments = Vec::from_iter(receiver);
        let mut close = None;
        let mut end = span(given).end;
        match given {
            FunctionArgs::Parentheses { parentheses, arguments: list } => {
                arguments.extend(self.expressions(list));
                end = span(parentheses).end;
                close = Some(end - 1);
            }
            FunctionArgs::TableConstructor(table) => arguments.push(self.table(table)),
            _ => arguments.push(self.add(span(given), self.literal(span(given)))),
        }
        let range = self.program.nodes[callee].range.start..end;
        let node = self.add(range, NodeKind::Call(Call { callee, arguments, close }));
        name.into_iter().for_each(|name| self.note_written(name, node));
        node
    }
}

/// The table constructor that `a` or `a.b` stands for.
fn table_named(nodes: &[Node], variables: &[Variable], node: NodeId) -> Option<NodeId> {
    let value = match &nodes[node].kind {
        NodeKind::Name(variable) if let Definition::Value(value) = variables[*variable].definition => value,
        NodeKind::Field(holder, step)
            if let NodeKind::Table(entries) = &nodes[table_named(nodes, variables, *holder)?].kind =>
        {
            entries.iter().find(|entry| entry.0 == *step)?.1
        }
        _ => return None,
    };
    matches!(nodes[value].kind, NodeKind::Table(_)).then_some(value)
}
