use super::*;

fn curve(text: &str) -> Curve {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn grid(steps: u32) -> impl Iterator<Item = f64> {
    (0..=steps).map(move |step| f64::from(step) / f64::from(steps))
}

fn sampled(function: impl Fn(f64) -> f64) -> Result<Curve> {
    Curve::sampled(|t| Ok(function(t)))
}

fn examples() -> impl Iterator<Item = &'static str> {
    Curve::presets().iter().copied().chain([
        "power_in_out(2.5)",
        "back_in_out(3)",
        "spring(300, 20, 2, -5)",
        "spring(120, 10)",
        "repeat(2.5) | smooth(0.2)",
        "allocate(0.4, 0.6) | bounce_out | restrict(0.25, 2)",
        "steps(4, jump-both) | quad_in",
        "cubic-bezier(0.1, -2, 0.3, 1.5)",
        "linear(0, 0.3 10% 30%, 0.2, 0.9, 1)",
    ])
}

#[test]
fn values_match_the_published_formulas() {
    for (text, t, expected) in [
        ("smooth", 0.15, 0.04788),
        ("smooth(s = 0.25)", 0.8, 0.84426),
        ("quart_in_out", 0.45, 0.32805),
        ("power_in(2.5)", 0.45, 0.13584),
        ("sine_out", 0.15, 0.23345),
        ("expo_in", 0.95, 0.70682),
        ("circ_out", 0.4, 0.8),
        ("back_out", 0.45, 1.06525),
        ("back_in_out", 0.25, -0.09968),
        ("elastic_out", 0.1, 1.25),
        ("elastic_in_out", 0.4, -0.11746),
        ("bounce_out", 0.45, 0.81891),
        ("bounce_out", 0.95, 0.98453),
        ("accelerate(d = 0.5, a = 0.1)", 0.8, 0.94286),
        ("accelerate(0, 0)", 0.3, 0.3),
        ("allocate(0.4, 0.6) | smooth", 0.45, 0.12048),
        ("repeat(2)", 0.5, 1.0),
        ("bounce1", 0.8, 0.89936),
        ("bounce2", 0.8, 0.913),
        ("bounce2", 0.95, 0.96596),
        ("back_and_forth_bounce1", 0.8, 0.16327),
        ("back_and_forth_bounce2", 0.8, 0.0898),
        ("back_and_forth_bounce2", 0.95, 0.01633),
        ("EASE", 0.25, 0.408511),
        ("cubic-bezier(0, 1.5, 1, 1.5)", 0.75, 1.295011),
        ("cubic-bezier(calc(-2), calc(3 / 2), 1, /* high */ 1.5)", 0.75, 1.295011),
        ("steps(100)", 0.29, 0.29),
        ("steps(2, start)", 0.0, 0.5),
        ("steps(3, jump-both)", 1.0 / 3.0, 0.5),
        ("steps(3, jump-none)", 0.7, 1.0),
        ("linear(0, 0 40%, 1, 0.5, 1)", 0.8, 0.5),
        ("linear(0, 0.1 -10%, 1)", 0.1, 0.19),
        ("linear(0, 0.9 110%, 1)", 1.0, 0.818182),
        ("linear(0% 50% 0, calc(25% * (1 + 1)) 100% 1)", 0.5, 1.0),
        ("hold", 0.999, 0.0),
        ("reverse", 1.5, 0.5),
        ("quad_in | reverse", -0.25, 0.75),
    ] {
        let value = curve(text).at(t);
        assert!((value - expected).abs() < 1e-5, "{text} at {t} is {value}, not {expected}");
    }
}

#[test]
fn presets_start_and_end_exactly() {
    for text in Curve::presets() {
        let expected = match *text {
            "reverse" => [1.0, 0.0],
            _ if text.starts_with("back_and_forth") => [0.0, 0.0],
            _ => [0.0, 1.0],
        };
        assert_eq!([0.0, 1.0].map(|t| curve(text).at(t)), expected, "{text}");
    }
}

#[test]
fn text_is_written_back_as_it_was_read() {
    for text in examples() {
        assert_eq!(curve(text).to_string(), text);
    }
}

#[test]
fn faults_are_named() {
    for (text, expected) in [
        ("", "expected a name"),
        ("smoth", "did you mean `smooth`"),
        ("easeOutBack", "did you mean `back_out`"),
        ("ease_in_out_sine", "did you mean `sine_in_out`"),
        ("easeInQuint", "did you mean `quint_in`"),
        ("power2.inOut", "did you mean `cubic_in_out`"),
        ("elastic.out(1, 0.3)", "did you mean `elastic_out`"),
        ("easeInOut", "did you mean `ease-in-out`"),
        ("there_and_back", "did you mean `back_and_forth`"),
        ("smooth |", "expected a name"),
        ("ease-in ease-out", "expected `|`"),
        ("spring(stifness = 3)", "did you mean `stiffness`"),
        ("spring(100, 0)", "`damping` must be from"),
        ("spring(100, stiffness = 3)", "twice"),
        ("power_in", "`n` is missing"),
        ("quad_in(2)", "too many"),
        ("accelerate(0.7, 0.7)", "add up to 1"),
        ("cubic-bezier(1.1, 0, 1, 1)", "`x1` must be from 0 to 1"),
        ("steps(3.3)", "whole number"),
        ("steps(1, jump-none)", "from 2"),
        ("steps(3, top)", "step position"),
        ("linear(0 0% 100%)", "two stops"),
        ("linear(0% 0 50%, 1)", "a stop is"),
        ("linear(0, 1e999)", "not finite"),
        ("linear(0 calc(1 + 5%), 1)", "cannot be added"),
        (&format!("smooth({}", "calc(".repeat(10_000)), "limit"),
    ] {
        let error = text.parse::<Curve>().unwrap_err().to_string();
        assert!(error.contains(expected), "{text}: {error}");
    }
}

#[test]
fn any_text_gives_a_finite_curve_or_a_fault() {
    let mut random = fastrand::Rng::with_seed(4);
    let seeds: Vec<_> = examples().filter(|text| text.contains('(')).collect();
    let scraps = ["0", "9", "e5", "e-300", "-", ".", "%", ",", "(", ")", "|", "calc(", "/", "*", "=", "é", " ", ""];
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut text = seeds[random.usize(..seeds.len())].to_owned();
        for _ in 0..random.usize(1..4) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + random.usize(..3));
            text.replace_range(start..end, scraps[random.usize(..scraps.len())]);
        }
        if let Ok(parsed) = text.parse::<Curve>() {
            accepted += 1;
            assert!(grid(7).all(|t| parsed.at(t).is_finite()), "{text}");
            assert_eq!(curve(&parsed.to_string()), parsed, "{text}");
        }
    }
    assert!(accepted > 500);
}

#[test]
fn beziers_pass_through_their_own_points() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..300 {
        let mut handle = || [0.0, 1.0, random.f64(), random.f64()][random.usize(..4)];
        let [x1, y1, x2, y2] = [handle(), handle() * 3.0 - 1.0, handle(), handle() * 3.0 - 1.0];
        let bezier = Curve::cubic_bezier([x1, y1, x2, y2]).unwrap();
        for s in grid(101).filter(|&s| s < 1.0) {
            let along = |a: f64, b: f64| 3.0 * s * (1.0 - s) * (a * (1.0 - s) + b * s) + s * s * s;
            assert!((bezier.at(along(x1, x2)) - along(y1, y2)).abs() < 2e-7, "{bezier} at {s}");
        }
    }
}

#[test]
fn springs_follow_the_equation_and_last_until_they_settle() {
    let under = [[100.0, 10.0, 1.0, 0.0], [300.0, 4.0, 2.0, -5.0], [100.0, 19.5, 1.0, 0.0]];
    let critical_and_over = [[100.0, 20.0, 1.0, 0.0], [100.0, 20.0, 1.0, 30.0], [100.0, 50.0, 1.0, 90.0]];
    for [stiffness, damping, mass, velocity] in under.into_iter().chain(critical_and_over) {
        let spring = curve(&format!("spring({stiffness}, {damping}, {mass}, {velocity})"));
        let duration = spring.natural_duration().unwrap();
        let step = duration / 100_000.0;
        let mut position = 0.0_f64;
        let mut speed = velocity;
        let mut last_wide = 0.0;
        for seconds in (1..200_000).map(|count| f64::from(count) * step) {
            let pull = |position: f64, speed: f64| (stiffness * (1.0 - position) - damping * speed) / mass;
            let halfway = position + speed * step / 2.0;
            let halfway_speed = speed + pull(position, speed) * step / 2.0;
            position += halfway_speed * step;
            speed += pull(halfway, halfway_speed) * step;
            if (position - 1.0).abs() > 0.001 {
                last_wide = seconds;
            }
            if seconds < 0.8 * duration {
                assert!((spring.at(seconds / duration) - position).abs() < 1e-5, "{spring} at {seconds}");
            }
        }
        assert!((last_wide - duration).abs() < 1e-3, "{spring} lasts {duration}, not {last_wide}");
        assert!((spring.at(1.0 - 1e-9) - 1.0).abs() < 1e-6);
    }
}

#[test]
fn css_is_close_and_short() {
    for text in examples() {
        let css = curve(text).to_css();
        let original = curve(text);
        let exported = curve(&css);
        assert!(exported.stages().iter().all(Stage::is_css) && css.len() < 1600, "{text}: {css}");
        for t in grid(4000) {
            assert!((original.at(t) - exported.at(t)).abs() <= 0.002, "{text} at {t}: {css}");
        }
    }
    assert_eq!(curve("quad_in").to_css(), "cubic-bezier(0.333, 0, 0.667, 0.333)");
    assert!(Curve::smooth().to_css().len() < 250);
}

#[test]
fn sampling_is_close_and_keeps_jumps() {
    let functions: [fn(f64) -> f64; 5] = [
        f64::sqrt,
        |t| (t * 1000.0 * std::f64::consts::PI).sin() * 0.01,
        |t| (t * 7.0).floor() / 7.0,
        |t| if t < 0.3137 { t } else { 2.0 - t },
        |t| if t > 0.0 { (t - 0.4321).abs() * 30.0 } else { -1.0 },
    ];
    for function in functions {
        let copy = sampled(function).unwrap();
        for t in grid(7919).chain([0.3137, 0.3137_f64.next_down(), 1e-12]) {
            assert!((copy.at(t) - function(t)).abs() < 1e-4, "at {t}");
        }
    }
}

#[test]
fn sampling_refuses_noise_and_holes() {
    let mut random = fastrand::Rng::with_seed(6);
    assert!(Curve::sampled(|_| Ok::<_, Diagnostic>(random.f64())).unwrap_err().message.contains("limit"));
    assert!(sampled(|t| 1.0 / t).unwrap_err().message.contains("finite"));
}

#[test]
fn parameters_run_across_stages() {
    let pipe = curve("allocate(0.2, 0.8) | spring");
    assert_eq!(pipe.parameters()[3].name, "damping");
    assert_eq!(pipe.with_parameter(3, 5.0).unwrap().to_string(), "allocate(0.2, 0.8) | spring(100, 5)");
    assert!(pipe.with_parameter(0, 0.9).is_err() && pipe.with_parameter(6, 0.0).is_err());
    assert_eq!(curve("ease").with_parameter(1, 0.5).unwrap().bezier(), Some([0.25, 0.5, 0.25, 1.0]));
}
