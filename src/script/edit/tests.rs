use super::*;
use crate::script::Source;
use crate::script::syntax::lexer::tests::random_text;

fn path(dotted: &str) -> Vec<PathStep> {
    dotted.split('.').map(|step| step.parse().map_or_else(|_| PathStep::Key(step.into()), PathStep::Index)).collect()
}

fn change(dotted: &str, value: Literal) -> Change {
    Change::new(&path(dotted), value)
}

fn ease() -> Change {
    change("ease", Literal::Text("hold".into()))
}

fn offset_of_f(text: &str) -> usize {
    Tokens::new(text, 0)
        .filter(|token| token.text == "f")
        .map(|token| token.start)
        .find(|&at| !text[..at].ends_with("function "))
        .unwrap()
}

fn source(text: &str) -> Source {
    Source::new("a.luau".into(), text)
}

#[derive(Debug, PartialEq)]
struct Patched {
    text: String,
    /// Whether it is only a preview.
    computed: bool,
}

fn plan_at(source: &Source, offset: usize, change: &Change) -> Option<Plan> {
    let programs = Programs::default();
    let files = Files::new(vec![source.clone()], &programs);
    Some(Planner::new(&files, &[source.call_at(offset)?])?.plan(&change.clone().into()))
}

fn patch(text: &str, offset: usize, change: &Change) -> Option<Patched> {
    let plan = plan_at(&source(text), offset, change).filter(|plan| !matches!(plan, Plan::Impossible(_)))?;
    Some(Patched { text: apply(text, 0, &plan.splices(None)), computed: plan.obstacle().is_some() })
}

fn patch_f(text: &str, change: &Change) -> Patched {
    patch(text, offset_of_f(text), change).unwrap_or_else(|| panic!("no place in {text}"))
}

#[track_caller]
fn assert_saves(before: &str, change: &Change, after: &str) {
    assert_eq!(patch_f(before, change), Patched { text: after.into(), computed: false });
}

/// The value of `expression` on `t`, the table that `f` is given in `script`.
fn evaluate(script: &str, expression: &str) -> String {
    let program = format!("local t; local function f(given) t = given end {script}\n return tostring({expression})");
    mlua::Lua::new().load(&program).eval().unwrap_or_else(|error| panic!("{error} in {script}"))
}

#[test]
fn only_the_literal_is_replaced() {
    assert_saves("f{ 'é', ease --[[a]] = 'x' --b\r\n}", &ease(), "f{ 'é', ease --[[a]] = 'hold' --b\r\n}");
    assert_saves("f({ ['ease'] = [[x]] })", &ease(), "f({ ['ease'] = 'hold' })");
    assert_saves("f(a, { ease = 1, ease = nil })", &ease(), "f(a, { ease = 1, ease = \"hold\" })");
    let half = |dotted| change(dotted, Literal::Number(0.5));
    assert_saves("f{ slot = {0; - 1} }", &half("slot.2"), "f{ slot = {0; 0.5} }");
    assert_saves("f{ slot = {0, .50} }", &half("slot.2"), "f{ slot = {0, .50} }");
    assert_saves("f{ a = 1, {0, 1}, {2, vec(3, 4)} }", &half("2.2.1"), "f{ a = 1, {0, 1}, {2, vec(0.5, 4)} }");
    assert_saves("f(2)", &half("1"), "f(0.5)");
}

#[test]
fn a_key_is_added_in_the_style_of_its_table() {
    for (before, after) in [
        ("f{}", "f{ ease = \"hold\" }"),
        ("f{ a }", "f{ a, ease = \"hold\" }"),
        ("g 'x' f{a,b=1}", "g 'x' f{a,b=1,ease='hold'}"),
        ("f{ a; b = 1; }", "f{ a; b = 1; ease = \"hold\"; }"),
        ("f{ shift{ ease = 'x' } }", "f{ shift{ ease = 'x' }, ease = 'hold' }"),
        ("f{ a:part('x') }", "f{ a:part('x'), ease = 'hold' }"),
        ("f{ { a } }", "f{ { a }, ease = \"hold\" }"),
        ("f{ mine{ a } }", "f{ ease = \"hold\", mine{ a } }"),
        ("f{\r\n\ta, -- one\r\n}", "f{\r\n\ta, -- one\r\n\tease = \"hold\",\r\n}"),
        ("f{\n  a --[[\n]] -- one\n}", "f{\n  a, --[[\n]] -- one\n  ease = \"hold\"\n}"),
        ("f{ a,\n   b }", "f{ a,\n   b,\n   ease = \"hold\" }"),
        ("f{ a, b -- one\n}", "f{ a, b, ease = \"hold\" -- one\n}"),
        ("f{ a, table.unpack(b) }", "f{ a, ease = \"hold\", table.unpack(b) }"),
    ] {
        assert_saves(before, &ease(), after);
    }
}

#[test]
fn commas_within_an_entry_do_not_end_it() {
    for value in [
        "function(a, b) local c, ease = 1, 2; if a then return if b then if c then 1 else 2 else 3, 4 end end",
        "function() repeat local a, b = 1, 2 until a for i, j in {} do end local x: number? if x then end end",
        "if 1 > 2 then 1 elseif 1 < 2 then function() if 1 then else end end else 3",
        "`a, {math.max(1, 2)}, ease = {({ 1, 2 })[1]}`",
        "nil :: Map<string, List<number>>",
    ] {
        assert_saves(&format!("f{{ {value}, ease = 1 }}"), &ease(), &format!("f{{ {value}, ease = \"hold\" }}"));
        assert_eq!(locate(&format!("f{{ {value}, 1 }}"), 0, &path("1")).unwrap().value, 3..3 + value.len());
    }
}

#[test]
fn an_absent_or_computed_holder_is_written_whole() {
    let holder = Some(Literal::Record(vec![("jump", Literal::Number(2.0))]));
    let jump = Change { holder, ..change("effects.jump", Literal::Number(2.0)) };
    assert_saves("f{ a }", &jump, "f{ a, effects = { jump = 2 } }");
    assert_saves("f{ effects = { turns = 1 } }", &jump, "f{ effects = { turns = 1, jump = 2 } }");
    let patched = patch_f("f{ effects = table.clone({}) }", &jump);
    assert!(patched.computed);
    assert_eq!(evaluate(&patched.text, "t.effects.jump"), "2");
    assert_eq!(jump.to_luau(), "effects = { jump = 2 }");
}

#[test]
fn a_computed_value_is_previewed_and_still_runs() {
    let patched = patch_f("local n = 0 local function g() n += 1 return 1, 2 end f{ ease = g() }", &ease());
    assert!(patched.computed);
    assert_eq!(evaluate(&patched.text, "t.ease .. n"), "hold1");
}

#[test]
fn calls_keep_their_identity_through_a_preview() {
    let text = "play(shift(g(1)), shift{}:with{})";
    let once = patch(text, 5, &ease()).unwrap();
    assert!(once.computed);
    let twice = patch(&once.text, 5, &change("times", Literal::Number(2.0))).unwrap().text;
    assert!(twice.find("times") > twice.find("ease"));
    let saved = source(text);
    let previewed = saved.revised(&twice);
    let calls: Vec<_> = twice.match_indices("with").map(|(offset, _)| previewed.call_at(offset).unwrap()).collect();
    assert_eq!(calls, [5, 5, text.find("with").unwrap()].map(|offset| saved.call_at(offset).unwrap()));
}

#[test]
fn a_rewrite_is_taken_back_in_a_text_that_has_changed_around_it() {
    for text in
        ["f{ q }", "f{q;b=1;}", "f{ q, ease = 'x' }", "f{\r\n\tq, -- one\r\n}", "f{\n  q -- one\n}", "f{ g{ q } }"]
    {
        let before = source(text);
        let undo = Rewrite::new(&before, 0, &plan_at(&before, 0, &ease()).unwrap().splices(None)).unwrap().reversed();
        let after = &undo.before;
        let around = |text: &str| format!("h{{ b, ease = 'hold' }}\n{}", text.replace('q', "q.r"));
        assert_eq!(*undo.rebased(&after.revised(&around(&after.text))).unwrap().after.text, around(text));
        assert!(undo.rebased(&after.revised(&after.text.replace("hold", "theirs"))).is_none());
    }
}

#[test]
fn any_string_is_written_as_text() {
    let mut random = fastrand::Rng::with_seed(2);
    for before in ["f{ ease = '' }", "f{}"].repeat(100) {
        let text = random_text(&mut random);
        let patched = patch_f(before, &change("ease", Literal::Text(text.clone())));
        assert_eq!(evaluate(&patched.text, "t.ease"), text);
    }
}

#[test]
fn patching_any_text_leaves_a_script_that_compiled_compiling() {
    let mut random = fastrand::Rng::with_seed(3);
    let compiles = |text: &str| mlua::chunk::Compiler::new().compile(text).is_ok();
    let mut sound = 0;
    for _ in 0..20_000 {
        let mut inside = random_text(&mut random);
        inside.truncate(inside.floor_char_boundary(random.usize(..40)));
        let text = format!("f{{{inside}}}");
        let anywhere = random.usize(..text.len() + 2);
        let scanned = source(&text);
        if let Some(call) = scanned.call_at(anywhere) {
            assert_eq!(scanned.offset_of(call), Some(anywhere));
        }
        patch(&text, anywhere, &change("slot.1", Literal::Bool(true)));
        let patched = patch(&text, 0, &ease());
        if compiles(&text) && !text.contains('\0') {
            let patched = patched.unwrap_or_else(|| panic!("no place in {text:?}")).text;
            assert!(compiles(&patched) && locate(&patched, 0, &path("ease")).is_some(), "{text:?} became {patched:?}");
            sound += 1;
        }
    }
    assert!(sound > 500);
}

#[test]
fn a_rewrite_that_breaks_a_script_is_noticed_after_any_prelude() {
    for prelude in ["", "\u{feff}", "#!/usr/bin/env inbetween\n"] {
        let text = format!("{prelude}wait(1)");
        let append = |code: &str| Rewrite::new(&source(&text), 0, &[Splice::insert(0, text.len(), code.into())]);
        assert!(append(" wait(").unwrap().breaks_the_script(), "{prelude:?}");
        assert!(!append(" wait(2)").unwrap().breaks_the_script(), "{prelude:?}");
    }
}
