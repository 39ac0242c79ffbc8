//! What one operation does to one property. Actions are plain data, so a timeline can be printed and inspected.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DMat3, DQuat, DVec2, DVec3};

use super::assignments::Assignments;
use super::clip::Progress;
use super::constraint::Constraint;
use super::dim::Dim;
use super::morph::{Morph, MorphStep};
use super::motion::{Movement, Turning};
use super::presence::{Arrival, Departure, Entrance, Presence, Shown};
use super::recorded::{Rehearsed, Takes};
use super::scaling;
use super::space::Conversion;
use super::value::{PropertyValue, Stored};
use super::warp::{Warp, Warps};
use crate::timing::{ColorSpace, Curve, Mix, Track, Value};

/// A function from a property's value so far, and an animation's progress `p`, to its new value.
#[derive(Clone, Debug)]
pub enum Action {
    /// Nothing: what is left of an action whose animation was measured again.
    Withdrawn,
    Set(PropertyValue),
    /// Assignments one after another, as a frame loop makes them.
    Assigned(Box<Assignments>),
    /// What a live function gave as the cursor passed.
    Recorded(Box<Takes>),
    /// What the body of an `animate` assigned.
    Rehearsed(Box<Rehearsed>),
    Warp(Arc<Warp>),
    /// Adds an angle that swings to this and back a few times, and dies away at both ends.
    Wiggle(f64),
    /// Trims an outline to a stretch of this share of it, which runs from before its start to past its end.
    Sweep(f64),
    /// Applies the action at `1 − p`.
    Backwards(Box<Action>),
    /// Adds `p` times this.
    Add(DVec3),
    /// Adds all of this, whatever `p` is.
    Offset(DVec3),
    /// Multiplies by a factor that goes from 1 to this.
    Multiply(DVec2),
    /// The same for a scale, with three factors.
    Stretch(DVec3),
    /// Turns an orientation about this axis, by `p` times its length.
    Tilt(DVec3),
    /// Multiplies a skew by a matrix that goes straight from the identity to this.
    Shear(Box<DMat3>),
    /// Multiplies by a factor that reaches this half way through the effects' progress, and is 1 at both ends.
    Swell(f64),
    /// Multiplies by a factor that goes to this and back, as a [`pulse`].
    Dip(f64),
    /// Dims a whole's parts and restores them, as a [`pulse`].
    Dim(Box<Dim>),
    Mix {
        to: PropertyValue,
        space: ColorSpace,
    },
    Tween(Box<Tween>),
    Track(Box<PlayedTrack>),
    /// Sets the time of an embedded scene to `p` times `seconds`, up to its `end`.
    Run {
        seconds: f64,
        end: f64,
    },
    Move(Box<Movement>),
    Turn(Box<Turning>),
    /// Takes a zoom to the one at which the view is this many times its plain size.
    FitZoom(f64),
    /// Sets the fraction that is shown to `p`, in this manner.
    Appear(Shown),
    /// Multiplies the fraction that is shown by `1 − p`, in this manner.
    Disappear(Shown),
    /// Draws it on and off again, as a [`pulse`].
    Flash,
    Enter(Entrance),
    Leave(Departure),
    /// Keeps an object that belongs to an animation on screen between that animation's ends.
    Accompany(Arrival),
    Morph {
        morph: Arc<Morph>,
        is_drawn: bool,
    },
    /// Does nothing while the animation runs, and applies the action once it is done.
    WhenDone(Box<Action>),
    /// Applies the action while the animation runs, and does nothing once it is done.
    UntilDone(Box<Action>),
    /// The sampler applies a constraint itself, since it depends on other objects.
    Constrain(Box<Constrained>),
}

/// A mix that needs more than a goal.
#[derive(Clone, Debug)]
pub struct Tween {
    /// As the script gave it.
    pub to: PropertyValue,
    pub conversion: Conversion,
    /// What shows while the property is unset, and so what it mixes from.
    pub fallback: Option<PropertyValue>,
    pub space: ColorSpace,
    /// Whether it goes there and back, as a [`pulse`].
    pub pulses: bool,
}

/// A track that is played in time.
#[derive(Clone, Debug)]
pub struct PlayedTrack {
    pub track: Arc<Track<Value>>,
    /// The key that progress 1 stands for.
    pub seconds: f64,
    /// The easing from the property's own value to the first key, if that is after 0.
    pub lead_in: Curve,
    pub conversion: Conversion,
    /// As in [`Tween`].
    pub fallback: Option<PropertyValue>,
    pub space: ColorSpace,
}

#[derive(Clone, Debug)]
pub struct Constrained {
    pub constraint: Constraint,
    /// The value that it left when it was stopped.
    pub held: Option<PropertyValue>,
}

/// From 0 to 1 and back, resting at 1 long enough to be seen.
pub fn pulse(p: f64) -> f64 {
    (3.0 * p.min(1.0 - p)).clamp(0.0, 1.0)
}

/// `1 + p·(by − 1)`, exact at both ends.
pub fn factor_at(by: DVec3, p: f64) -> DVec3 {
    by * p + (1.0 - p)
}

impl Action {
    /// Adds `p` times this to a number.
    pub fn add(by: f64) -> Self {
        Self::Add(DVec3::X * by)
    }

    /// Multiplies a scale by a factor as a script gives it.
    pub fn scaling(by: DVec3) -> Self {
        if by.z == scaling::usual(by.truncate()) { Self::Multiply(by.truncate()) } else { Self::Stretch(by) }
    }

    pub fn when_done(self) -> Self {
        Self::WhenDone(Box::new(self))
    }

    pub fn until_done(self) -> Self {
        Self::UntilDone(Box::new(self))
    }

    /// The value after it, at `time` on the script's clock.
    #[inline]
    pub fn apply(&self, value: PropertyValue, progress: Progress, time: f64) -> PropertyValue {
        let p = progress.eased;
        match self {
            Self::Withdrawn => value,
            Self::Set(new) => new.clone(),
            Self::Assigned(assignments) => assignments.at(time),
            Self::Recorded(takes) => takes.at(value, time),
            Self::Rehearsed(rehearsed) => rehearsed.apply(value, p),
            Self::Warp(warp) => Warps::then(Option::<Arc<Warps>>::from_value(value).as_deref(), warp, p).to_value(),
            Self::Wiggle(angle) => value.plus(DVec3::X * angle * pulse(p) * (3.0 * TAU * p).sin()),
            Self::Sweep(share) => (DVec2::new(-share, 0.0) + p * (1.0 + share)).into(),
            Self::Backwards(action) => action.apply(value, Progress { eased: 1.0 - p, ..progress }, time),
            Self::Add(by) => value.plus(*by * p),
            Self::Offset(by) => value.plus(*by),
            Self::Multiply(by) => value.map(|own| own * factor_at(by.extend(scaling::usual(*by)), p)),
            Self::Stretch(by) => value.map(|own| scaling::kept(scaling::factors(own) * factor_at(*by, p))),
            Self::Tilt(by) => (DQuat::from_scaled_axis(by * p) * DQuat::from_value(value)).into(),
            Self::Shear(by) => PropertyValue::Skew(Arc::new((DMat3::IDENTITY * (1.0 - p) + **by * p) * value.skew())),
            Self::Swell(peak) => {
                let e = progress.effects.clamp(0.0, 1.0);
                value.map(|own| own * (1.0 - 4.0 * e * (1.0 - e) * (1.0 - peak)))
            }
            Self::Dip(lowest) => value.map(|own| own * (1.0 - (1.0 - lowest) * pulse(p))),
            Self::Dim(dim) => dim.after(Stored::from_value(value), pulse(p)).to_value(),
            Self::Mix { to, space } => value.mix(to, p, *space),
            Self::Tween(tween) => tween.apply(value, p),
            Self::Track(track) => track.apply(value, p),
            Self::Run { seconds, end } => (p * seconds).clamp(0.0, *end).into(),
            // The end of a line may have come to be held by an object.
            Self::Move(_) if matches!(value, PropertyValue::Object(_) | PropertyValue::Between(_)) => value,
            Self::Move(movement) => PropertyValue::point(movement.apply(value.triple(), progress)),
            Self::Turn(turning) => turning.apply(value.number(), progress).into(),
            Self::FitZoom(view) => fit_zoom(value.number(), *view, p).into(),
            Self::Appear(manner) => Shown { fraction: p, ..*manner }.to_value(),
            Self::Disappear(_) if p == 0.0 => value,
            Self::Disappear(manner) => {
                Shown { fraction: Shown::from_value(value).fraction * (1.0 - p), ..*manner }.to_value()
            }
            Self::Flash => Shown { fraction: pulse(p), ..Shown::FULL }.to_value(),
            Self::Enter(entrance) => entrance.apply(Presence::from_value(value)).to_value(),
            Self::Leave(departure) => departure.apply(Presence::from_value(value)).to_value(),
            // At rest it does nothing, which also lets an animation wait for its slot.
            Self::Accompany(_) | Self::Morph { .. } if p == 0.0 || progress.is_done => value,
            Self::Accompany(arrival) => Presence::On(*arrival).to_value(),
            Self::Morph { morph, is_drawn } => MorphStep { morph: morph.clone(), p, is_drawn: *is_drawn }.to_value(),
            Self::WhenDone(action) if progress.is_done => action.apply(value, progress, time),
            Self::UntilDone(action) if !progress.is_done => action.apply(value, progress, time),
            Self::WhenDone(_) | Self::UntilDone(_) => value,
            Self::Constrain(constrained) => constrained.held.clone().unwrap_or(value),
        }
    }

    /// Whether, at a fixed progress, it is an affine map of a number or a pair. Only such actions are summed up.
    pub fn is_affine(&self) -> bool {
        match self {
            Self::Withdrawn | Self::Set(_) | Self::Assigned(_) | Self::Constrain(_) => true,
            Self::Add(_) | Self::Offset(_) | Self::Multiply(_) | Self::Swell(_) | Self::Dip(_) => true,
            Self::Mix { .. } | Self::Tween(_) | Self::Track(_) | Self::Move(_) | Self::Turn(_) => true,
            Self::Rehearsed(_) | Self::Wiggle(_) | Self::Run { .. } => true,
            Self::Recorded(_) | Self::Warp(_) | Self::Sweep(_) | Self::Dim(_) => false,
            Self::Stretch(_) | Self::Tilt(_) | Self::Shear(_) => false,
            Self::WhenDone(action) | Self::UntilDone(action) | Self::Backwards(action) => action.is_affine(),
            Self::FitZoom(_) | Self::Appear(_) | Self::Disappear(_) | Self::Flash => false,
            Self::Enter(_) | Self::Leave(_) | Self::Accompany(_) | Self::Morph { .. } => false,
        }
    }

    /// Whether it changes the value so far, where others replace it.
    pub fn is_relative(&self) -> bool {
        match self {
            Self::Withdrawn | Self::Add(_) | Self::Offset(_) | Self::Multiply(_) | Self::Swell(_) | Self::Dip(_) => {
                true
            }
            Self::Move(movement) => movement.is_relative(),
            Self::Turn(turning) => turning.is_relative(),
            Self::WhenDone(action) | Self::UntilDone(action) | Self::Backwards(action) => action.is_relative(),
            Self::Disappear(_) | Self::Warp(_) | Self::Wiggle(_) | Self::Dim(_) => true,
            Self::Stretch(_) | Self::Tilt(_) | Self::Shear(_) => true,
            Self::Recorded(_) | Self::Rehearsed(_) | Self::Sweep(_) | Self::Run { .. } => false,
            Self::Set(_) | Self::Assigned(_) | Self::Mix { .. } | Self::Tween(_) | Self::Track(_) => false,
            Self::FitZoom(_) | Self::Appear(_) | Self::Flash | Self::Constrain(_) => false,
            Self::Enter(_) | Self::Leave(_) | Self::Accompany(_) | Self::Morph { .. } => false,
        }
    }
}

/// `value`, or what shows in its place while it is unset.
fn or_fallback(value: PropertyValue, fallback: Option<&PropertyValue>) -> PropertyValue {
    fallback.filter(|_| value.is_unset()).cloned().unwrap_or(value)
}

impl Tween {
    fn apply(&self, value: PropertyValue, p: f64) -> PropertyValue {
        let fraction = if self.pulses { pulse(p) } else { p };
        if fraction == 0.0 {
            return value;
        }
        let to = self.conversion.apply(self.to.clone(), &value);
        or_fallback(value, self.fallback.as_ref()).mix(&to, fraction, self.space)
    }
}

impl PlayedTrack {
    fn apply(&self, value: PropertyValue, p: f64) -> PropertyValue {
        let key = p * self.seconds;
        let keyed = self.conversion.apply(PropertyValue::Plain(self.track.at_in(key, self.space)), &value);
        let first = self.track.from();
        if key >= first || first <= 0.0 {
            return keyed;
        }
        match self.lead_in.at(key.max(0.0) / first) {
            0.0 => value,
            fraction => or_fallback(value, self.fallback.as_ref()).mix(&keyed, fraction, self.space),
        }
    }
}

/// Mixes the view's size, and not the zoom, so that what is framed stays in sight all the way.
fn fit_zoom(zoom: f64, view: f64, p: f64) -> f64 {
    /// An easing that overshoots may shrink the view to no less than this part of the smaller of its two sizes.
    const SMALLEST: f64 = 0.25;
    if p == 0.0 || view <= 0.0 {
        return zoom;
    }
    let before = zoom.recip();
    before.mix(&view, p).max(view.min(before) * SMALLEST).recip()
}
