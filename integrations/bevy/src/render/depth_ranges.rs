//! Chooses where among a camera's transparent meshes its particles are drawn.
//!
//! With `n` meshes sorted from far to near there are `n + 1` *gaps*, and gap `g` is drawn after `g` meshes. Each gap that is
//! used costs a draw of all particles, so only those that an instance reaches are.

use std::ops::Bound;

/// The depths of one instance, along the view direction.
#[derive(Clone, Copy)]
pub(super) struct InstanceDepths {
    pub nearest: f32,
    pub origin: f32,
    pub furthest: f32,
}

pub(super) type DepthRange = (Bound<f32>, Bound<f32>);

/// Returns up to `most` gaps from far to near, each with the depths that it draws. Together they draw every depth. `meshes` has
/// the meshes' depths from far to near.
pub(super) fn choose_gaps(
    meshes: &[f32],
    instances: impl Iterator<Item = InstanceDepths>,
    most: usize,
) -> Vec<(usize, DepthRange)> {
    // A particle that is just as far as a mesh is drawn over it.
    let gap_of = |depth: f32| meshes.partition_point(|mesh| *mesh >= depth);
    // For each gap: whether an origin lies in it, and the number of instances that start in it less those that have ended.
    let (mut has_origin, mut changes) = (vec![false; meshes.len() + 1], vec![0; meshes.len() + 2]);
    for InstanceDepths { nearest, origin, furthest } in instances {
        has_origin[gap_of(origin)] = true;
        changes[gap_of(furthest)] += 1;
        changes[gap_of(nearest) + 1] -= 1;
    }
    let (mut at_origins, mut others, mut open) = (Vec::new(), Vec::new(), 0);
    for gap in 0..=meshes.len() {
        open += changes[gap];
        let is_empty = gap > 0 && meshes.get(gap) == Some(&meshes[gap - 1]);
        if has_origin[gap] {
            at_origins.push(gap);
        } else if open > 0 && !is_empty {
            others.push(gap);
        }
    }
    let mut gaps = spread(&at_origins, most.max(1));
    gaps.extend(spread(&others, most.saturating_sub(gaps.len())));
    gaps.sort_unstable();

    let border = |further: usize, nearer: usize| meshes[(further + nearer - 1) / 2];
    let range_of = |nth: usize| {
        let near = gaps
            .get(nth + 1)
            .map_or(Bound::Unbounded, |&next| Bound::Excluded(border(gaps[nth], next)));
        let far = nth
            .checked_sub(1)
            .map_or(Bound::Unbounded, |last| Bound::Included(border(gaps[last], gaps[nth])));
        (gaps[nth], (near, far))
    };
    (0..gaps.len()).map(range_of).collect()
}

/// Picks up to `most` of the gaps, evenly.
fn spread(gaps: &[usize], most: usize) -> Vec<usize> {
    let count = most.min(gaps.len());
    (0..count).map(|nth| gaps[(2 * nth + 1) * gaps.len() / (2 * count)]).collect()
}

#[cfg(test)]
mod tests {
    use std::ops::Bound::*;

    use super::*;

    fn gaps(meshes: &[f32], instances: &[[f32; 3]], most: usize) -> Vec<(usize, DepthRange)> {
        let depths =
            |&[nearest, origin, furthest]: &[f32; 3]| InstanceDepths { nearest, origin, furthest };
        choose_gaps(meshes, instances.iter().map(depths), most)
    }

    #[test]
    fn meshes_that_no_instance_reaches_cost_no_draw() {
        assert_eq!(gaps(&[], &[[1.0, 2.0, 3.0]], 8), [(0, (Unbounded, Unbounded))]);
        assert_eq!(
            gaps(&[90.0, 80.0, 5.0], &[[10.0, 20.0, 30.0]], 8),
            [(2, (Unbounded, Unbounded))]
        );
        assert_eq!(gaps(&[5.0], &[], 8), []);
    }

    #[test]
    fn an_instance_is_cut_at_each_depth_that_has_a_mesh() {
        let expected = [
            (1, (Excluded(25.0), Unbounded)),
            (3, (Excluded(15.0), Included(25.0))),
            (4, (Unbounded, Included(15.0))),
        ];
        assert_eq!(gaps(&[90.0, 25.0, 25.0, 15.0], &[[10.0, 20.0, 30.0]], 8), expected);
    }

    #[test]
    fn origins_keep_their_places_when_there_are_too_many_gaps() {
        let meshes: Vec<_> = (0..100).rev().map(|depth| depth as f32).collect();
        let chosen = gaps(&meshes, &[[0.0, 10.5, 99.0], [0.0, 90.5, 99.0]], 2);
        assert_eq!(chosen, [(9, (Excluded(51.0), Unbounded)), (89, (Unbounded, Included(51.0)))]);
    }
}
