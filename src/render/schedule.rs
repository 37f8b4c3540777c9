//! Chooses the sequence of draws that each slice of a view records.
//!
//! The GPU ends a slice wherever its sorted particles go back in this sequence, so the sequence decides only how many
//! slices an exact order needs. With one *turn* for each renderer, every second instance can need a slice. If the renderers
//! instead take turns as their instances follow each other in depth, instances that lie apart need none.

use super::Target;
use super::plan::ShownRenderers;
use crate::abi::{TurnRow, ViewUniform};
use crate::instances::EffectId;

/// The draws that a view spends on slices, if its target does not say how many slices there are.
const SLICE_DRAWS: u32 = 512;
/// The fewest slices that a view then has, with one turn for each renderer.
const LEAST_SLICES: u32 = 16;

/// The draws of a view's ranked renderers. Renderers are known by their indices in [`ShownRenderers::drawables`].
#[derive(Default)]
pub(super) struct Schedule {
    pub slices: u32,
    /// The renderer of each of a slice's turns, and which of that renderer's turns it is.
    pub sequence: Vec<(usize, u32)>,
    /// Each renderer's turns, from far to near.
    pub turns: Vec<Vec<TurnRow>>,
    /// The draws in one slice.
    pub draws: u32,
    /// The highest [`TurnRow::draw_index`] so far.
    last_index: u32,
}

impl Schedule {
    pub fn new(shown: &ShownRenderers, splatted: &[bool], camera: &ViewUniform) -> Self {
        let count = shown.drawables.len();
        let empty = || Self { slices: 1, turns: vec![Vec::new(); count], ..Self::default() };
        let is_ranked = |&nth: &usize| shown.drawables[nth].rank(&shown.target).is_some();
        let ranked: Vec<_> = (0..count).filter(is_ranked).collect();
        let mut as_listed = empty();
        ranked.iter().for_each(|&nth| as_listed.add_turn(shown, splatted, nth, f32::MAX));
        let has_ordered_passes =
            |&nth: &usize| shown.drawables[nth].renderer().has_ordered_passes();
        if as_listed.last_index > 0 || ranked.iter().any(has_ordered_passes) {
            let affordable =
                (SLICE_DRAWS / as_listed.draws.max(1)).clamp(LEAST_SLICES, Target::MOST_SLICES);
            as_listed.slices = shown.target.slices.unwrap_or(affordable);
        }
        if as_listed.slices == 1 {
            return as_listed;
        }

        // The listed sequence does not change as the camera moves, so it serves as long as it leaves half of the slices for
        // particles that mingle.
        let visits = visits(shown, &ranked, camera);
        let index = |nth: usize| as_listed.turns[nth][0].draw_index;
        let breaks = visits.windows(2).filter(|pair| index(pair[1].0) < index(pair[0].0)).count();
        let slices_left = as_listed.slices.saturating_sub(breaks as u32);
        if 2 * slices_left > as_listed.slices {
            return as_listed;
        }
        let mut by_depth = empty();
        for (nth, depth) in visits {
            if !by_depth.can_extend(shown, nth) {
                by_depth.add_turn(shown, splatted, nth, depth);
            }
        }
        by_depth.slices = (as_listed.slices * as_listed.draws / by_depth.draws.max(1))
            .min(Target::MOST_SLICES / by_depth.most_turns());
        if by_depth.slices > slices_left { by_depth } else { as_listed }
    }

    /// The most turns that any renderer has, and at least 1.
    pub fn most_turns(&self) -> u32 {
        self.turns.iter().map(Vec::len).fold(1, usize::max) as u32
    }

    /// Whether the renderer's latest turn can draw further particles, since all the turns after it commute with it.
    fn can_extend(&self, shown: &ShownRenderers, nth: usize) -> bool {
        let last = self.turns[nth].last();
        last.is_some_and(|turn| turn.draw_index + shown.ordered_segments(nth) == self.last_index)
    }

    /// Appends a turn in which the renderer draws its particles from `depth` forwards.
    fn add_turn(&mut self, shown: &ShownRenderers, splatted: &[bool], nth: usize, depth: f32) {
        let renderer = shown.drawables[nth].renderer();
        let previous = self.sequence.last().map(|&(last, _)| shown.drawables[last].renderer());
        let draw_index =
            self.last_index + u32::from(previous.is_some_and(|last| !renderer.commutes_with(last)));
        self.sequence.push((nth, self.turns[nth].len() as u32));
        self.turns[nth].push(TurnRow { depth, draw_index });
        self.last_index = draw_index + shown.ordered_segments(nth);
        self.draws += renderer.material.passes.len() as u32 + u32::from(splatted[nth]);
    }
}

/// Lists the `ranked` renderers of each instance, from the furthest origin to the nearest. Each has the depth from which
/// on its particles are taken to be that instance's.
fn visits(shown: &ShownRenderers, ranked: &[usize], camera: &ViewUniform) -> Vec<(usize, f32)> {
    let mut renderers = ranked.to_vec();
    let effect_of = |nth: &usize| shown.drawables[*nth].effect;
    renderers.sort_by_key(effect_of);
    let renderers_of = |effect: EffectId| {
        let start = renderers.partition_point(|nth| effect_of(nth) < Some(effect));
        renderers[start..].iter().take_while(move |nth| effect_of(nth) == Some(effect))
    };
    // A perspective camera sees nothing behind itself, so the instances there can share their turns.
    let least = if camera.orthographic == 0 { 0.0 } else { f32::MIN };
    let mut origins = Vec::new();
    for (state, data) in shown.sim.instances.iter() {
        if renderers_of(state.effect_id).next().is_some() {
            let position = data.frame.origin - camera.origin + data.frame.translation;
            origins.push(((position - camera.eye).dot(camera.forward).max(least), state.effect_id));
        }
    }
    origins.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    origins.dedup();

    let (mut visits, mut behind) = (Vec::new(), None);
    for (depth, effect) in origins {
        // Another effect's origin lies between two instances if they lie apart, however large they are.
        let start = match behind.replace((depth, effect)) {
            Some((further, same)) if same == effect => further.midpoint(depth),
            Some((further, _)) => further,
            None => f32::MAX,
        };
        visits.extend(renderers_of(effect).map(|&nth| (nth, start)));
    }
    visits
}
