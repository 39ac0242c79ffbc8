use super::*;
use crate::shape::Paint;

fn tokens(formula: &str) -> String {
    tex(formula).unwrap().art.pieces.iter().filter_map(|piece| piece.token.as_deref()).collect()
}

#[test]
fn pieces_are_in_reading_order() {
    assert_eq!(tokens(r"e^{i\pi} + 1"), "eiπ+1");
    assert_eq!(tokens(r"\frac{a+1}{\frac{b}{c}} d"), "a+1―b―cd");
    assert_eq!(tokens(""), "");
}

#[test]
fn only_coloured_maths_has_its_own_fill() {
    let art = tex(r"\boxed{\sqrt{a}} \textcolor{red}{b}").unwrap().art;
    let (last, rest) = art.pieces.split_last().unwrap();
    assert!(matches!(last.fill, Some(Paint::Solid(color)) if color.to_bytes() == [255, 0, 0, 255]));
    assert!(rest.iter().all(|piece| piece.fill.is_none()));
}

#[test]
fn a_font_reaches_under_accents_and_keeps_operators_spaced() {
    let art = |formula: &str| tex(formula).unwrap().art;
    assert_eq!(art(r"\mathbf{\hat{n}}").pieces[0].outline, art(r"\mathbf{n}").pieces[0].outline);
    assert_eq!(art(r"\mathrm{a = b}").frame, art(r"\mathrm{a} = \mathrm{b}").frame);
    assert_eq!(tokens(r"\tag{1} \operatorname{\Gamma}"), "Γ(1)");
}

fn assert_alike(pairs: &[(&str, &str)]) {
    let marks = |formula: &str| {
        let Drawn { art, warnings } = tex(formula).unwrap_or_else(|error| panic!("{formula}: {error:?}"));
        assert_eq!(warnings, [], "{formula}");
        let mark = |piece: &crate::shape::Piece| {
            let bounds = piece.bounds_under(glam::DAffine2::IDENTITY).unwrap();
            (
                piece.token.clone(),
                piece.fill.clone(),
                [bounds.x0, bounds.y0, bounds.x1].map(|at| (at * 200.0 + 0.123).round() as i32),
            )
        };
        art.pieces.iter().map(mark).collect::<Vec<_>>()
    };
    for (written, meant) in pairs {
        assert_eq!(marks(written), marks(meant), "{written}");
    }
}

#[test]
fn the_commands_of_packages_mean_what_they_do_there() {
    assert_alike(&[
        (
            r"\dv[2]{y}{t} \pdv{f}{x}{y}",
            r"\frac{\mathrm d^2 y}{\mathrm d t^2} \frac{\partial^2 f}{\partial x \partial y}",
        ),
        (r"\qty(f(x)) \braket{a}{b}", r"\left(f(x)\right) \left\langle a\middle|b\right\rangle"),
        (r"\mqty(\imat{2})", r"\begin{pmatrix} 1 & 0 \\ 0 & 1 \end{pmatrix}"),
        (r"\qty{1.5e-3}{\kilo\gram\per\second\squared}", r"{1.5\times10^{-3}}\,\mathrm{kg\,s^{-2}}"),
        (r"\num{12345.678} \si[per-mode=symbol]{\metre\per\second}", r"12\,345.678 \mathrm{m/s}"),
        (r"\mathds{1} \mathbbm{R}", r"𝟙 \mathbb{R}"),
        (r"\bm{\Gamma 2 x}", r"\mathbf{\Gamma 2} \boldsymbol{x}"),
        (r"\begin{array}{*{2}{>{-}r}} 1 & 2 \end{array}", r"\begin{array}{rr} -1 & -2 \end{array}"),
        (r"a \label{x} \tag{1} &= b \\ &= c", r"\begin{align*} a &= b \tag{1} \\ &= c \end{align*}"),
        ("√25 + ∛-8 + v\u{20d7}", r"\sqrt{25} + \sqrt[3]{-8} + \vec v"),
        (r"a\hspace{0.1\textwidth}\mathop{E}_x", r"a\hspace{34.5pt}\mathop{E}\limits_x"),
        (r"\[ \frac12 \]", r"\frac12"),
        (r"\( \frac12 \)", r"\textstyle\frac12"),
        ("√(x+1) ≤ µ · f′ − ½", r"\sqrt{x+1} \le \mu \cdot f' - \tfrac12"),
    ]);
}

#[test]
fn a_formula_defines_macros_as_latex_does() {
    assert_alike(&[
        (r"\newcommand{\p}[2][x]{#1^#2} \p{a} &= \p[y]{b}", r"x^a &= y^b"),
        (r"\newcommand\R{q} \newcommand\half{\frac12} \R \sqrt{\half} \hat\R", r"q \sqrt{\frac12} \hat q"),
        (r"\let\old\abs \renewcommand\abs[1]{\old{#1#1}} \abs x", r"\abs{xx}"),
        (r"\def\pair(#1,#2){#2#1} \pair(ab,c)", "cab"),
        (r"\DeclarePairedDelimiter\ceil\lceil\rceil \ceil{x}", r"\lceil x \rceil"),
        (r"\newenvironment{twice}{(}{)} \begin{twice} x \end{twice}", "(x)"),
    ]);
    assert!(tex(r"\newcommand\a{\a} \a").unwrap_err().diagnostic.message.contains("limit"));
}

#[test]
fn colours_are_named_and_mixed_as_in_xcolor_and_change_no_spacing() {
    assert_alike(&[
        (r"\definecolor{a}{RGB}{255, 0, 0} \textcolor{a!20!blue}{x}", r"\textcolor{#3300cc}{x}"),
        (r"\color[HTML]{FFD700} x \color{NavyBlue} y", r"\textcolor{gold}{x} \textcolor[cmyk]{0.94,0.54,0,0}{y}"),
    ]);
    assert_eq!(tex(r"a \textcolor{red}{+} b \color{blue} = c").unwrap().art.frame, tex("a + b = c").unwrap().art.frame);
}

#[test]
fn sentences_are_text_with_maths_in_them() {
    assert_alike(&[
        (r"Let $x_2$ be", r"\text{Let } x_2 \text{ be}"),
        (r"\textbf{if $x$} and \(y\)", r"\textbf{if } x \text{ and } y"),
        (r"Plain words, here", r"\text{Plain words, here}"),
        (r"The \textbf{idea}", r"\text{The \textbf{idea}}"),
        ("Chapter 3", r"\text{Chapter 3}"),
        ("Chance of heads = 1/2", r"\text{Chance of heads = 1/2}"),
        ("one $x$\n\ntwo", r"one $x$ \\ two"),
        (r"{\bfseries a \itshape b} Erd\H{o}s $x$", r"\textbf{a \textit{b}} Erdős $x$"),
        (r"\text{if $x$} dx", r"\text{if }x dx"),
        ("dxdy dz + abcd", "dxdydz+abcd"),
    ]);
    let lines = tex(r"aa $x$ aa \\ b").unwrap().art;
    assert!(
        lines.pieces[5].bounds_under(glam::DAffine2::IDENTITY).unwrap().center().x.abs() < 0.05,
        "lines are centred"
    );
    assert!(tex(&"some $x$ ".repeat(40)).unwrap().art.frame.width() < 34.5, "and wrap at the page's width");
    assert!(tex(r"so $x$ is \alpha").unwrap_err().diagnostic.hint.unwrap().contains("between `$`"));
}

#[test]
fn nothing_is_accepted_and_ignored() {
    for (plain, changed) in [
        (r"\text{Word}", r"\textsc{Word}"),
        (r"\text{Word}", r"\textsl{Word}"),
        (r"\textbf{a}", r"\textbf{\textit{a}}"),
        (r"\text{ẹ}", r"\text{ệ}"),
        (r"\begin{array}{c|c} a & b \end{array}", r"\begin{array}{c||c} a & b \end{array}"),
        (r"x \begin{array}{c} a \\ b \end{array}", r"x \begin{array}[t]{c} a \\ b \end{array}"),
        ("1k", r"\mathbb{1k}"),
        ("a", r"\mathcal{a}"),
        (r"\mathcal{A}", r"\bm{\mathcal{A}}"),
        (r"\mu", r"\upmu"),
        (r"a \\ b", r"a \\[1em] b"),
        (r"\square", r"\bm\square"),
        ("R", r"\reflectbox{$R$}"),
        ("a⨯b", "a{⨯}b"),
        (r"a \rule{1em}{2em}", r"a \vcenter{\rule{1em}{2em}}"),
        (r"\begin{array}{cc} a & b \end{array}", r"\begin{array}{c@{}c} a & b \end{array}"),
        (r"\begin{matrix} a & b \end{matrix}", r"\begin{matrix} a & b \\ c & \end{matrix}"),
    ] {
        assert_ne!(tex(plain).unwrap().art.pieces, tex(changed).unwrap().art.pieces, "{changed}");
    }
    for (formula, word) in [
        ("5% of x", "%"),
        (r"\\frac{a}{b}", "line break"),
        (r"\color{nosuch} x", "nosuch"),
        (r"\eqref{a}", "??"),
        (r"\si[round-mode=places]{m}", "round-mode"),
    ] {
        assert!(tex(formula).unwrap().warnings[0].message.contains(word), "{formula}");
    }
}

#[test]
fn every_command_of_the_table_can_be_used() {
    let arguments = [
        "",
        "{1}",
        "{1}{1}",
        "{1}{1}{1}",
        "{1em}{a}",
        "{1em}{1em}{a}",
        "{51}",
        "{a}{red}",
        "{a}{gray}{0}",
        r"\a{a}",
        r"\a()",
        "{a}{}{}",
        r" 3\of x",
        r" a\over b",
        r"{\sum}{}{}",
        "(a)",
        "{c}{a}",
        r"a\]",
        " 3pt",
    ];
    let settings =
        ["#", "a $x$ #", r"\begin{align*} a \\ # \end{align*}", r"\begin{array}{c} a \\ # \end{array}", r"\hspace{#}"];
    let is_usable = |name: &&str| {
        let uses = arguments
            .iter()
            .flat_map(|arguments| settings.map(|setting| setting.replace('#', &format!("{name}{arguments}"))));
        uses.into_iter().any(|formula| tex(&formula).is_ok())
    };
    assert_eq!(macros::names().filter(|name| !is_usable(name)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn scrambled_formulas_are_drawn_or_refused() {
    let names: Vec<&str> = std::collections::BTreeSet::from_iter(macros::names()).into_iter().collect();
    let others = r"{ } { } {a} {2} [ ] ( ) $ $$ & \\ # #1 * | , é 😀 ^ _ % \begin{array}{c@{}l} \end{array} \begin{tabular}{l} \end{tabular} \multicolumn{2}{c} \cline{1-9} \text{ \def\a \begin{itemize} \end{itemize}";
    let others: Vec<&str> = others.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let count = random.usize(1..9);
        let mut pick = || {
            if random.u32(..4) == 0 { names[random.usize(..names.len())] } else { others[random.usize(..others.len())] }
        };
        let formula = (0..count).map(|_| pick()).collect::<Vec<_>>().join(" ");
        match tex(&formula) {
            Ok(drawn) => assert!(drawn.art.frame.is_finite(), "{formula}"),
            Err(error) => assert!(!error.diagnostic.message.contains("cannot be set"), "{formula}: {error:?}"),
        }
    }
}

#[test]
fn a_short_index_takes_no_room() {
    let width = |formula: &str| tex(formula).unwrap().art.frame.width();
    assert!((width(r"1 + \sqrt[3]{x}") - width(r"1 + \sqrt{x}")).abs() < 0.05);
}

#[test]
fn a_tall_root_reaches_the_foot_of_its_body() {
    let art = tex(r"\sqrt{\rule{1em}{6em}}").unwrap().art;
    let foot = |index: usize| art.pieces[index].bounds_under(glam::DAffine2::IDENTITY).unwrap().y0;
    assert!(foot(0) < foot(art.pieces.len() - 1) + 0.05);
}

#[test]
fn errors_name_the_command_and_its_place() {
    let error = tex(r"é + \frca{1}{2}").unwrap_err();
    assert_eq!(error.diagnostic.message, r"there is no LaTeX command called `\frca`");
    assert_eq!((error.diagnostic.hint.unwrap().as_str(), error.offset), (r"did you mean `\frac`?", Some(5)));
    assert!(tex("\u{c}rac{1}{2}").unwrap_err().diagnostic.hint.unwrap().contains("[["));
    assert!(tex(&"{".repeat(5000)).unwrap_err().diagnostic.message.contains("limit"));
}

#[test]
fn every_prefix_of_a_formula_is_drawn_or_refused() {
    let formula =
        r"\left(\begin{array}{c|c} \sqrt[3]{α} & \text{é} \\ \hline \def\a{\a} \hat{x}_1^2 & \a \end{array}\right)";
    let refused = formula.char_indices().filter_map(|(end, _)| tex(&formula[..end]).err().map(|error| (end, error)));
    for (end, error) in refused {
        assert!(error.offset.is_none_or(|offset| offset <= end), "{error:?}");
    }
}
