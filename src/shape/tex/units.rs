//! Numbers and units, as siunitx writes them.

use ratex_lexer::token::Token;
use ratex_parser::ParseResult;
use ratex_parser::macro_expander::MacroExpander;

use super::macros::{arguments, expansion, warn};
use super::source::{lex, spelled, split};

const PREFIXES: &str = "quecto:q ronto:r yocto:y zepto:z atto:a femto:f pico:p nano:n micro:\\text{μ} milli:m centi:c deci:d deca:da \
    deka:da hecto:h kilo:k mega:M giga:G tera:T peta:P exa:E zetta:Z yotta:Y ronna:R quetta:Q kibi:Ki mebi:Mi gibi:Gi tebi:Ti pebi:Pi exbi:Ei";

const UNITS: &str = "ampere:A candela:cd kelvin:K kilogram:kg gram:g metre:m meter:m mole:mol second:s becquerel:Bq coulomb:C \
    degreeCelsius:{}^{\\circ}C celsius:{}^{\\circ}C farad:F gray:Gy hertz:Hz henry:H joule:J katal:kat lumen:lm lux:lx newton:N \
    ohm:\\Omega{} pascal:Pa radian:rad siemens:S sievert:Sv steradian:sr tesla:T volt:V watt:W weber:Wb astronomicalunit:au bel:B \
    dalton:Da day:d decibel:dB degree:{}^{\\circ} electronvolt:eV hectare:ha hour:h litre:L liter:L arcminute:{}' arcsecond:{}'' \
    minute:min neper:Np tonne:t percent:\\% angstrom:\\text{Å} bar:bar barn:b knot:kn mmHg:mmHg atomicmassunit:u bit:bit byte:B \
    clight:\\mathnormal{c} um:\\text{μ}m ug:\\text{μ}g us:\\text{μ}s uA:\\text{μ}A uV:\\text{μ}V uF:\\text{μ}F uL:\\text{μ}L \
    umol:\\text{μ}mol uW:\\text{μ}W uJ:\\text{μ}J uC:\\text{μ}C uH:\\text{μ}H ul:\\text{μ}l \
    mohm:m\\Omega{} kohm:k\\Omega{} Mohm:M\\Omega{}";

/// Commands that are the symbols of their units.
const SYMBOLS: &str = "fg pg ng mg g kg amu pm nm mm cm dm m km as fs ps ns ms s fmol pmol nmol mmol mol kmol pA nA mA A kA ml l hl mL \
    L hL mHz Hz kHz MHz GHz THz mN N kN MN Pa kPa MPa GPa pV nV mV V kV W mW kW MW GW J mJ kJ eV meV keV MeV GeV TeV kWh F fF pF nF \
    mF H mH C nC mC K dB T mT nW nH pH fH";

/// The thin space between groups of digits, and between units.
const THIN: &str = "\\mkern3mu ";

fn look_up(table: &'static str, name: &str) -> Option<&'static str> {
    table.split(' ').find_map(|entry| entry.strip_prefix(name)?.strip_prefix(':'))
}

/// `\@number{1.5e-3}`. Tokens that are no part of a number stay as they are.
pub(super) fn number(expander: &mut MacroExpander<'_>) -> ParseResult<Vec<Token>> {
    let [written] = arguments(expander)?;
    let mut written: Vec<Token> = written.into_iter().filter(|token| !token.is_space()).collect();
    let marker = written.iter().position(|token| ["e", "E", "d", "D"].contains(&token.text.as_str()));
    let exponent = marker.map(|at| spelled(&written.split_off(at)[1..]));
    let is_numeral = |token: &Token| token.text.chars().all(|c| c.is_ascii_digit() || c == '.' || c == ',');
    let mut result = Vec::new();
    for run in written.chunk_by(|a, b| (is_numeral(a) && is_numeral(b)) || (a.text == "+" && b.text == "-")) {
        match spelled(run).as_str() {
            "+-" => result.extend(lex("\\pm")),
            "x" => result.extend(lex("\\times")),
            digits if is_numeral(&run[0]) => result.extend(lex(&grouped(digits))),
            _ => result.extend_from_slice(run),
        }
    }
    if let Some(exponent) = exponent {
        let exponent = exponent.parse::<i32>().map_or(exponent, |number| number.to_string());
        if result.iter().any(|token| token.text == "\\pm") {
            result = [lex("("), result, lex(")")].concat();
        }
        let times = if written.iter().any(is_numeral) { "\\times" } else { "" };
        result.extend(lex(&format!("{times}10^{{{exponent}}}")));
    }
    expansion([lex("{"), result, lex("}")].concat())
}

/// Five digits or more on one side of the point go in threes.
fn grouped(number: &str) -> String {
    let (whole, fraction) = number.split_once(['.', ',']).unwrap_or((number, ""));
    let threes = |digits: &str, lead: usize| -> String {
        let is_gap = |at: usize| digits.len() > 4 && at > 0 && at % 3 == lead;
        digits.char_indices().map(|(at, digit)| format!("{}{digit}", if is_gap(at) { THIN } else { "" })).collect()
    };
    let whole = if whole.is_empty() { "0".to_owned() } else { threes(whole, whole.len() % 3) };
    if fraction.is_empty() { whole } else { format!("{whole}.{}", threes(fraction, 0)) }
}

/// `\@angle{degrees;minutes;seconds}`.
pub(super) fn angle(expander: &mut MacroExpander<'_>) -> ParseResult<Vec<Token>> {
    let [written] = arguments(expander)?;
    let parts = split(&written, ";").zip(["^\\circ", "'", "''"]).filter(|(part, _)| !part.is_empty());
    expansion(parts.flat_map(|(part, mark)| [lex("{"), part.to_vec(), lex("}"), lex(mark)].concat()).collect())
}

#[derive(Default)]
struct Factor {
    symbol: Vec<Token>,
    power: String,
    divides: bool,
    is_cancelled: bool,
}

impl Factor {
    fn written(&self, with_sign: bool) -> Vec<Token> {
        let power = match (self.divides && with_sign, self.power.as_str()) {
            (false, "") => String::new(),
            (true, "") => "^{-1}".to_owned(),
            (true, power) => format!("^{{-{power}}}"),
            (false, power) => format!("^{{{power}}}"),
        };
        [lex(if self.is_cancelled { "\\cancel{" } else { "{" }), self.symbol.clone(), lex("}"), lex(&power)].concat()
    }
}

/// `\@unit{options}{whether a number comes first}{unit}`, where a unit is `\kilo\metre\per\second`, or as plain as `km/s`.
pub(super) fn unit(expander: &mut MacroExpander<'_>) -> ParseResult<Vec<Token>> {
    let [options, after_number, written] = arguments(expander)?;
    let mut per_mode = None;
    let set_up = expander.expand_tokens(lex("\\@sisetup")).unwrap_or_default();
    for option in
        split(&[expansion(set_up)?, lex(","), options].concat(), ",").map(|option| spelled(option).replace(' ', ""))
    {
        match option.split_once('=') {
            Some(("per-mode", mode)) => per_mode = Some(mode.to_owned()),
            _ if option.is_empty() || option == "\\@sisetup" || option.starts_with("detect-") => {}
            _ => warn(expander, &format!("the siunitx option `{option}` is not applied")),
        }
    }
    let factors = factors(&written);
    let product = |keep: &dyn Fn(&&Factor) -> bool, with_sign| {
        let product = factors
            .iter()
            .filter(keep)
            .map(|factor| factor.written(with_sign))
            .collect::<Vec<_>>()
            .join(&lex(THIN)[..]);
        if product.is_empty() && !with_sign { lex("1") } else { product }
    };
    let [above, below] = [false, true].map(|divides| product(&|factor| factor.divides == divides, false));
    let whole = match (per_mode.as_deref(), factors.iter().filter(|factor| factor.divides).count()) {
        (Some("fraction"), 1..) => [lex("\\frac{"), above, lex("}{"), below, lex("}")].concat(),
        (Some(mode), 1) if mode.contains("symbol") => [above, lex("/"), below].concat(),
        (Some(mode), 2..) if mode.contains("symbol") => [above, lex("/("), below, lex(")")].concat(),
        _ => product(&|_| true, true),
    };
    let is_angle = ["\\degree", "\\arcminute", "\\arcsecond"].contains(&spelled(&written).trim());
    let gap = if after_number.is_empty() || is_angle { "" } else { THIN };
    expansion([lex(gap), lex("\\mathrm{"), whole, lex("}")].concat())
}

fn factors(written: &[Token]) -> Vec<Factor> {
    let mut factors: Vec<Factor> = Vec::new();
    let mut next = Factor::default();
    let mut tokens = written.iter().filter(|token| !token.is_space());
    let mut depth = 0;
    while let Some(token) = tokens.next() {
        let name = token.command_name().filter(|_| depth == 0).unwrap_or_default();
        let mut argument = || {
            tokens.by_ref().skip(1).map(|token| token.text.as_str()).take_while(|text| *text != "}").collect::<String>()
        };
        match (name, factors.last_mut()) {
            ("per", _) => next.divides = true,
            ("cancel", _) => next.is_cancelled = true,
            ("square", _) => next.power = "2".into(),
            ("cubic", _) => next.power = "3".into(),
            ("raiseto", _) => next.power = argument(),
            ("squared", Some(last)) => last.power = "2".into(),
            ("cubed", Some(last)) => last.power = "3".into(),
            ("tothe", Some(last)) => last.power = argument(),
            ("of", Some(last)) => last.symbol.extend(lex(&format!("_{{{}}}", argument()))),
            _ if let Some(prefix) = look_up(PREFIXES, name) => next.symbol.extend(lex(prefix)),
            _ if let Some(symbol) = look_up(UNITS, name).or(SYMBOLS.split(' ').find(|symbol| *symbol == name)) => {
                next.symbol.extend(lex(symbol));
                factors.push(std::mem::take(&mut next));
            }
            _ if depth == 0 && [".", "~"].contains(&token.text.as_str()) => {
                factors.extend((!next.symbol.is_empty()).then(|| std::mem::take(&mut next)));
            }
            // A script is of the unit before it.
            (_, Some(last)) if next.symbol.is_empty() && depth == 0 && token.text == "^" => {
                next = std::mem::take(last);
                next.symbol.push(token.clone());
                factors.pop();
            }
            _ => {
                depth += super::source::nesting(token);
                next.symbol.push(token.clone());
            }
        }
    }
    factors.extend((!next.symbol.is_empty()).then_some(next));
    factors
}
