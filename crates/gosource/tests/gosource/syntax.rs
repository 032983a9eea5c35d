//! The parser's reading of declarations and bodies, and where markers are collected.

use crdvet_gosource::syntax::{
    Expr, ExprKind, GoFile, Node, Parameter, StatementKind, SyntaxFault,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn parse(declarations: &str) -> GoFile {
    let file = GoFile::parse("a.go".into(), format!("package a\n{declarations}").into_bytes());
    assert_eq!(file.fault, None, "{declarations}");
    file
}

fn body_fault(statements: &str) -> Option<SyntaxFault> {
    parse(&format!("func f() {{\n{statements}\n}}")).walk(|_| {}).err()
}

/// The tree of an expression, with each node in parentheses.
fn shape(file: &GoFile, expression: &Expr<'_>) -> String {
    let one = |part| shape(file, part);
    let all = |parts: &[Expr<'_>]| {
        parts.iter().map(|part| shape(file, part)).collect::<Vec<_>>().join(" ")
    };
    match &expression.kind {
        ExprKind::Binary { operator, operands } => format!("({operator:?} {})", all(operands)),
        ExprKind::Unary { operator, operand } => format!("({operator:?} {})", one(operand)),
        ExprKind::Selector { operand, name } => format!("(. {} {name})", one(operand)),
        ExprKind::Call { function, arguments, .. } => {
            format!("(call {} {})", one(function), all(arguments))
        }
        ExprKind::Index { operand, indices } => format!("(at {} {})", one(operand), all(indices)),
        ExprKind::Type(written) => format!("<{written}>"),
        _ => file.text[expression.span.clone()].to_owned(),
    }
}

#[test]
fn operators_bind_as_in_go() {
    for (written, expected) in [
        ("a + b*c + d - e", "(Minus (Plus a (Star b c) d) e)"),
        ("a || b && !c == d", "(Or a (And b (Equal (Not c) d)))"),
        ("(*in).Copy(&x.y)", "(call (. (Star in) Copy) (Ampersand (. x y)))"),
        ("a &^ 0x1e+1.5e-3", "(Plus (AndNot a 0x1e) 1.5e-3)"),
        ("make(<-chan int, <-c)", "(call make <func or chan> (Arrow c))"),
        ("to[K, []V]([]byte(s))", "(call (at to K <[]V>) (call <[]byte> s))"),
    ] {
        let file = parse(&format!("var v = {written} // why\n"));
        assert_eq!(shape(&file, &file.values(&file.variables[0]).unwrap()[0]), expected);
    }
}

#[test]
fn a_signature_gives_each_name_its_type() {
    let file = parse(
        "func (s *Set[K]) Add(a, b []K, c [2]x.T, rest ...*K) (n int, _ error) { return }\n\
         func Zip[K comparable, V ~int | ~string](K, Pair[K, V]) map[K]V\n",
    );
    let list = |parameters: &[Parameter]| {
        let each = parameters.iter().map(|Parameter { name, definition }| {
            format!("{}:{definition}", name.as_deref().unwrap_or_default())
        });
        each.collect::<Vec<_>>().join(" ")
    };
    let [add, zip] = &file.functions[..] else { panic!("two functions") };
    let receiver = add.receiver.as_ref().unwrap();
    assert_eq!((&*receiver.type_name, receiver.is_pointer), ("Set", true));
    assert_eq!(list(&add.signature.parameters), "a:[]K b:[]K c:[...]x.T rest:[]*K");
    assert_eq!(list(&add.signature.results), "n:int _:error");
    assert_eq!(&file.text[add.body.clone().unwrap()], "{ return }");
    assert_eq!(zip.type_parameters, ["K", "V"]);
    assert_eq!(list(&zip.signature.parameters), ":K :Pair[K, V]");
    assert_eq!((zip.signature.is_variadic, &zip.body), (false, &None));
}

#[test]
fn brackets_after_a_name_are_a_length_or_type_parameters() {
    let file = parse(
        "type (\nA [N]int\nB [N * 2]int\nC[P *T,] []P\nD[P *[]T] = []P\nE [len(x)]int\n\
         F struct { a [N]int; G[int]; *x.H `json:\"h\"`; i, j bool }\n)",
    );
    let parameters: Vec<_> = file.types.iter().map(|declared| declared.parameters.len()).collect();
    assert_eq!(parameters, [0, 0, 1, 1, 0, 0]);
    let fields = file.types[5].fields().iter();
    let fields: Vec<_> = fields.map(|field| (field.go_name(), field.name.is_none())).collect();
    assert_eq!(fields, [("a", false), ("G", true), ("H", true), ("i", false), ("j", false)]);
}

#[test]
fn a_brace_in_a_header_opens_the_block() {
    let file = parse(
        "func f() {
            outer:
            for _, v := range []T{{a: 1}} { continue outer }
            for i := 0; i < n; i++ {}
            if ok := g(T{}); ok {} else if x == y {} else {}
            switch v := w.(type) { case *T, nil: default: }
            switch { case a[1:]: fallthrough }
            select { case v := <-c: c <- v }
        }",
    );
    let body = file.body(&file.functions[0]).unwrap();
    let kinds: Vec<_> = body.statements.iter().map(|statement| &statement.kind).collect();
    use StatementKind::*;
    let [
        Label("outer"),
        Range { declares: true, .. },
        For { init: Some(_), condition: Some(_), post: Some(_), .. },
        If { branches, otherwise: Some(_) },
        TypeSwitch { binding: Some("v"), cases, .. },
        Switch { subject: None, .. },
        Select(_),
    ] = kinds[..]
    else {
        panic!("{kinds:#?}")
    };
    assert_eq!((branches.len(), cases.len()), (2, 2));
    let mut names = String::new();
    body.walk(&mut |node| {
        if let Node::Expr(expression) = node {
            names.extend(expression.name().map(|name| format!("{name} ")));
        }
    });
    assert_eq!(names, "_ v a i i n i ok g T ok x y w T nil a v c c v ");
}

#[test]
fn a_fault_in_a_body_shows_only_when_the_body_is_parsed() {
    for broken in ["a b", "if a := 1 {}", "for a; b {}", "a, b", "x := []int{1\n}", "a.()"] {
        assert!(body_fault(broken).is_some_and(|fault| !fault.is_limit), "{broken}");
    }
}

#[test]
fn depth_is_bounded_and_length_is_not() {
    let many = 20_000;
    for (open, close) in [
        ("(", ")"),
        ("{", "}"),
        ("!", ""),
        ("T{", "}"),
        ("f(", ")"),
        ("a[", "]"),
        ("func() {", "}"),
        ("if a {", "}"),
        ("switch { default: ", "}"),
        ("select { case <-func() {", "}: }"),
        ("[", "]T"),
        ("func(a ", ")"),
        ("", ".b()"),
        ("", "+b-c"),
    ] {
        let deep = format!("{}a{}", open.repeat(many), close.repeat(many));
        assert!(body_fault(&deep).is_some_and(|fault| fault.is_limit), "{open}a{close}");
    }
    for (link, last) in [("\"a\" +\n", "\"b\""), ("if a {} else ", "{}"), ("label:\n", "a()")] {
        assert_eq!(body_fault(&(link.repeat(many) + last)), None, "{link}");
    }
    let doubling = format!("package a\ntype A {}int{}", "struct{a, b ".repeat(60), "}".repeat(60));
    assert!(GoFile::parse("a.go".into(), doubling.into_bytes()).fault.unwrap().is_limit);
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_place_in_a_body_of_any_tokens_lies_in_its_file(
        body in "(if |for |switch |case |range |func|é|1e| |\n|:=|\\(a?\\)|\\[a?:?\\]|\\{a?\\}|[a.,;:*+]){0,12}",
    ) {
        let file = GoFile::parse("a.go".into(), format!("package a\nfunc f() {{{body}}}").into());
        let mut spans = Vec::new();
        let walked = file.walk(|node| match node {
            Node::Statement(statement) => spans.push(statement.span.clone()),
            Node::Expr(expression) => spans.push(expression.span.clone()),
        });
        spans.extend(walked.err().map(|fault| fault.offset..fault.offset));
        prop_assert!(spans.into_iter().all(|span| file.text.get(span).is_some()));
    }
}
