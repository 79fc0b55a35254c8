//! HCL's own syntax, as trees.

use std::ops::Range;

use hcl_edit::Span;
use hcl_edit::expr::{Expression, ForExpr, ObjectKey, TraversalOperator};
use hcl_edit::structure::{Block, Body, Structure};
use hcl_edit::template::{Directive, Element, Strip, Template};
use indexmap::IndexMap;

use super::tree::{Form, Iteration, Lines, Node, Text, Yields};

/// A block at the top of a file.
pub(super) struct TopBlock {
    /// Its type, then its labels.
    pub words: Vec<String>,
    pub body: Node,
    pub lines: Lines,
}

/// What has no bearing on any value or action.
const IDLE_BLOCKS: [&str; 3] = ["validation", "precondition", "postcondition"];

/// In one file. The parser takes quadratic time in the size of an object.
const MAX_ITEMS: usize = 20_000;
const MAX_RETRIES: usize = 8;
/// Further steps of a reference are held side by side, so that no tree is deeper than a stack.
const MAX_STEPS: usize = 16;

pub(super) fn blocks(text: &Text) -> Option<Vec<TopBlock>> {
    let (body, reader) = (parse(text.text)?, Reader { text, lines: None });
    let top = |block: &Block| TopBlock {
        words: [block.ident.as_str()]
            .into_iter()
            .chain(block.labels.iter().map(|label| label.as_str()))
            .map(str::to_owned)
            .collect(),
        body: reader.body(&block.body, reader.lines(block)),
        lines: reader.lines(block),
    };
    Some(body.blocks().map(top).collect())
}

/// The arguments of a file of variables, as an object.
pub(super) fn arguments(text: &Text) -> Option<Node> {
    Some(Reader { text, lines: None }.body(&parse(text.text)?, text.lines(0..text.text.len())))
}

/// A string of a `.tf.json` file, all of which stands on these lines.
pub(super) fn template(string: &str, lines: Lines) -> Option<Node> {
    let text = Text::new("", string);
    Some(
        Reader { text: &text, lines: Some(&lines) }
            .template(&hcl_edit::parser::parse_template(string).ok()?, lines.clone()),
    )
}

/// The parser refuses a line break before `?` or `.` in an object's `for`, which is valid. A space keeps all offsets.
pub(super) fn parse(text: &str) -> Option<Body> {
    if memchr::memchr2_iter(b'=', b':', text.as_bytes()).count() > MAX_ITEMS {
        return None;
    }
    let mut text = std::borrow::Cow::Borrowed(text);
    for _ in 0..MAX_RETRIES {
        let offset = match hcl_edit::parser::parse_body(&text) {
            Ok(body) => return Some(body),
            Err(error) => error.location().offset(),
        };
        let (before, after) = text.split_at_checked(offset)?;
        let (end, start) = (before.trim_end().len(), text.len() - after.trim_start().len());
        let last_line = before[..end].rsplit('\n').next()?;
        if !text[start..].starts_with(['?', '.'])
            || !text[end..start].contains('\n')
            || last_line.contains('#')
            || last_line.contains("//")
        {
            return None;
        }
        text.to_mut().replace_range(end..start, &" ".repeat(start - end));
    }
    None
}

struct Reader<'r> {
    text: &'r Text<'r>,
    /// Those of every node, if the text is not that of a file.
    lines: Option<&'r Lines>,
}

impl Reader<'_> {
    fn lines(&self, syntax: &impl Span) -> Lines {
        self.lines.cloned().unwrap_or_else(|| self.text.lines(span(syntax)))
    }

    fn body(&self, body: &Body, lines: Lines) -> Node {
        let (mut items, mut blocks) = (Vec::new(), IndexMap::<&str, Vec<Node>>::new());
        for structure in body {
            match structure {
                Structure::Attribute(it) => {
                    items.push(Node::item(it.key.as_str(), self.expression(&it.value), self.lines(it)))
                }
                Structure::Block(block) if IDLE_BLOCKS.contains(&block.ident.as_str()) => {}
                Structure::Block(block) => {
                    let (name, node) = self.block(block);
                    blocks.entry(name).or_default().push(node);
                }
            }
        }
        for (name, all) in blocks {
            let lines = Lines { last: all[all.len() - 1].lines.last, ..all[0].lines.clone() };
            items.push(Node::item(name, Node::new(Form::List, all, lines.clone()), lines));
        }
        Node::new(Form::Object, items, lines)
    }

    /// With the type of the blocks that it gives.
    fn block<'b>(&self, block: &'b Block) -> (&'b str, Node) {
        let (lines, body) = (self.lines(block), self.body(&block.body, self.lines(block)));
        let Some(label) = block.labels.first().map(|label| label.as_str()) else { return (block.ident.as_str(), body) };
        if block.ident.as_str() != "dynamic" {
            return (block.ident.as_str(), Node::new(Form::Call(format!("labelled {label}")), vec![body], lines));
        }
        let value_name = body.get("iterator").and_then(Node::reference).unwrap_or_else(|| label.to_owned());
        let part = |name| body.get(name).cloned().unwrap_or_else(|| Node::null(lines.clone()));
        let children = vec![part("for_each"), part("content"), part("labels"), Node::null(lines.clone())];
        (label, Node::new(Form::For(Iteration { key_name: None, value_name, yields: Yields::Blocks }), children, lines))
    }

    fn expression(&self, expression: &Expression) -> Node {
        let lines = self.lines(expression);
        let all = |operands: &[&Expression]| operands.iter().map(|it| self.expression(it)).collect();
        let (form, children) = match expression {
            Expression::Null(_) => return Node::null(lines),
            Expression::Bool(flag) => (Form::Bare(flag.value().to_string()), Vec::new()),
            // The parser rounds a long number.
            Expression::Number(number) => {
                let spelled = self.text.text.get(span(number)).filter(|it| !it.is_empty());
                (Form::Bare(spelled.map_or_else(|| number.value().to_string(), str::to_owned)), Vec::new())
            }
            Expression::String(text) => (Form::Text(text.value().clone()), Vec::new()),
            Expression::Array(elements) => (Form::List, elements.iter().map(|it| self.expression(it)).collect()),
            Expression::Object(items) => {
                (Form::Object, items.iter().map(|(key, value)| self.item(key, value.expr())).collect())
            }
            Expression::StringTemplate(template) => return self.elements(template.iter(), lines),
            Expression::HeredocTemplate(heredoc) => return self.template(&heredoc.template, lines),
            Expression::Parenthesis(inner) => return self.expression(inner.inner()),
            Expression::Variable(name) => (Form::Name(name.as_str().to_owned()), Vec::new()),
            Expression::Conditional(it) => {
                (Form::Call("?:".to_owned()), all(&[&it.cond_expr, &it.true_expr, &it.false_expr]))
            }
            Expression::FuncCall(call) => {
                let name: Vec<_> =
                    call.name.namespace.iter().chain([&call.name.name]).map(|part| part.as_str()).collect();
                let name = name.join("::") + if call.args.expand_final() { "..." } else { "" };
                (Form::Call(name), call.args.iter().map(|it| self.expression(it)).collect())
            }
            Expression::Traversal(traversal) => {
                let step = |object, step| self.step(object, step, lines.clone());
                let (near, far) = traversal.operators.split_at(traversal.operators.len().min(MAX_STEPS));
                let start =
                    near.iter().fold(closed(self.expression(&traversal.expr)), |object, it| step(object, &**it));
                if far.is_empty() {
                    return start;
                }
                let rest = far.iter().map(|it| step(Node::null(lines.clone()), &**it));
                (Form::Call("steps".to_owned()), [start].into_iter().chain(rest).collect())
            }
            Expression::UnaryOp(it) => (Form::Call(it.operator.as_str().to_owned()), all(&[&it.expr])),
            Expression::BinaryOp(it) => {
                (Form::Call(it.operator.as_str().to_owned()), all(&[&it.lhs_expr, &it.rhs_expr]))
            }
            Expression::ForExpr(it) => return self.iteration(it, lines),
        };
        Node::new(form, children, lines)
    }

    fn item(&self, key: &ObjectKey, value: &Expression) -> Node {
        let value = self.expression(value);
        let lines = Lines { last: value.lines.last, ..self.lines(key) };
        match key {
            ObjectKey::Ident(name) => Node::field(name.as_str(), value, lines),
            ObjectKey::Expression(Expression::String(name)) => Node::field(name.value(), value, lines),
            ObjectKey::Expression(key) => Node::new(Form::Item(None), vec![self.expression(key), value], lines),
        }
    }

    fn step(&self, object: Node, step: &TraversalOperator, lines: Lines) -> Node {
        let key = match step {
            TraversalOperator::GetAttr(name) => {
                return Node::new(Form::Attribute(name.as_str().to_owned()), vec![object], lines);
            }
            TraversalOperator::Index(key) => self.expression(key),
            TraversalOperator::LegacyIndex(index) => {
                Node::new(Form::Bare(index.value().to_string()), Vec::new(), lines.clone())
            }
            TraversalOperator::AttrSplat(_) => Node::new(Form::Call(".*".to_owned()), Vec::new(), lines.clone()),
            TraversalOperator::FullSplat(_) => Node::new(Form::Call("[*]".to_owned()), Vec::new(), lines.clone()),
        };
        Node::new(Form::Index, vec![object, key], lines)
    }

    fn iteration(&self, it: &ForExpr, lines: Lines) -> Node {
        let optional =
            |part: Option<&Expression>| part.map_or_else(|| Node::null(lines.clone()), |it| self.expression(it));
        let yields = match (&it.key_expr, it.grouping) {
            (None, _) => Yields::List,
            (Some(_), false) => Yields::Object,
            (Some(_), true) => Yields::Groups,
        };
        let key_name = it.intro.key_var.as_ref().map(|name| name.as_str().to_owned());
        let children = vec![
            self.expression(&it.intro.collection_expr),
            self.expression(&it.value_expr),
            optional(it.key_expr.as_ref()),
            optional(it.cond.as_ref().map(|condition| &condition.expr)),
        ];
        Node::new(
            Form::For(Iteration { key_name, value_name: it.intro.value_var.as_str().to_owned(), yields }),
            children,
            lines,
        )
    }

    fn template(&self, template: &Template, lines: Lines) -> Node {
        self.elements(template.iter(), lines)
    }

    /// A template of one string or one interpolation is just that.
    fn elements<'e>(&self, elements: impl Iterator<Item = &'e Element>, lines: Lines) -> Node {
        let parts: Vec<_> = elements.map(|element| self.element(element, &lines)).collect();
        match <[Node; 1]>::try_from(parts) {
            Ok([only]) => Node::new(only.form, only.children, lines),
            Err(parts) if parts.is_empty() => Node::new(Form::Text(String::new()), parts, lines),
            Err(parts) => Node::new(Form::Call("template".to_owned()), parts, lines),
        }
    }

    fn element(&self, element: &Element, around: &Lines) -> Node {
        let lines = if element.span().is_some() { self.lines(element) } else { around.clone() };
        // Where `~` strips whitespace is a part of the meaning.
        let stripping = |name: &str, strips: &[Strip]| Form::Call(format!("{name} {strips:?}"));
        match element {
            Element::Literal(text) => Node::new(Form::Text(text.value().clone()), Vec::new(), lines),
            Element::Interpolation(it) if it.strip == Strip::None => self.expression(&it.expr),
            Element::Interpolation(it) => {
                Node::new(stripping("interpolation", &[it.strip]), vec![self.expression(&it.expr)], lines)
            }
            Element::Directive(directive) => match &**directive {
                Directive::If(it) => {
                    let mut children = vec![
                        self.expression(&it.if_expr.cond_expr),
                        self.template(&it.if_expr.template, lines.clone()),
                    ];
                    children.extend(it.else_expr.iter().map(|other| self.template(&other.template, lines.clone())));
                    let strips = [
                        it.if_expr.strip,
                        it.else_expr.as_ref().map_or(Strip::None, |it| it.strip),
                        it.endif_expr.strip,
                    ];
                    Node::new(stripping("if", &strips), children, lines)
                }
                Directive::For(it) => {
                    let (start, null) = (&it.for_expr, || Node::null(lines.clone()));
                    let key_name = start.key_var.as_ref().map(|name| name.as_str().to_owned());
                    let names =
                        Iteration { key_name, value_name: start.value_var.as_str().to_owned(), yields: Yields::List };
                    let children = vec![
                        self.expression(&start.collection_expr),
                        self.template(&start.template, lines.clone()),
                        null(),
                        null(),
                    ];
                    let each = Node::new(Form::For(names), children, lines.clone());
                    Node::new(stripping("for", &[start.strip, it.endfor_expr.strip]), vec![each], lines)
                }
            },
        }
    }
}

/// Parentheses end a splat: `(a[*].b)[0]` is not `a[*].b[0]`.
fn closed(start: Node) -> Node {
    let is_splat = |node: &Node| matches!(&node.form, Form::Call(name) if name == "[*]" || name == ".*");
    if !matches!(start.form, Form::Index | Form::Attribute(_)) || !start.holds(&is_splat) {
        return start;
    }
    let lines = start.lines.clone();
    Node::new(Form::Call("()".to_owned()), vec![start], lines)
}

fn span(syntax: &impl Span) -> Range<usize> {
    syntax.span().unwrap_or_default()
}
