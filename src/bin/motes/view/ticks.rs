//! Round numbers to mark along an axis.

/// At most `most` numbers within `range`, which are 1, 2 or 5 times a power of ten apart, each with its label.
pub fn ticks(range: egui::Rangef, most: f32) -> impl Iterator<Item = (f32, String)> {
    let least_step = f64::from(range.span().max(1e-6) / most.max(1.0));
    let power = 10f64.powf(least_step.log10().floor());
    let step = [1.0, 2.0, 5.0]
        .map(|digit| digit * power)
        .into_iter()
        .find(|step| *step >= least_step)
        .unwrap_or(10.0 * power);
    let (first, decimals) =
        ((f64::from(range.min) / step).ceil(), (-step.log10().floor()).max(0.0) as usize);
    let numbers = (0..=most as u32).map(move |nth| (first + f64::from(nth)) * step + 0.0);
    numbers
        .take_while(move |number| *number as f32 <= range.max)
        .map(move |number| (number as f32, format!("{number:.decimals$}")))
}

#[test]
fn ticks_are_round() {
    let labels = |range: std::ops::RangeInclusive<f32>, most| {
        Vec::from_iter(ticks(range.into(), most).map(|tick| tick.1))
    };
    assert_eq!(labels(-0.1..=1.0, 4.0), ["0.0", "0.5", "1.0"]);
    assert_eq!(labels(15.0..=95.0, 5.0), ["20", "40", "60", "80"]);
}
