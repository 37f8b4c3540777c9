// Makes the neighbour grid's lists, with one thread for each beacon. Twin: src/cpu/beacons.rs.

// Of a bucket that has more than CROWD particles, about that many are listed.
@compute @workgroup_size(64)
fn enlist(@builtin(global_invocation_id) thread: vec3u) {
    let own = thread.x;
    if own >= this_round.beacons {
        return;
    }
    let bucket = beacons[own].bucket;
    if bucket != 0u && beacons[own].sight.lot * f32(atomicLoad(&beacons[bucket - 1u].crowd)) < f32(CROWD) {
        beacons[own].earlier = atomicExchange(&beacons[bucket - 1u].latest, own + 1u);
    } else {
        beacons[own].bucket = 0u;
    }
    if own % PAGE == 0u {
        var sum = vec4f(0.0);
        for (var other = own; other < own + PAGE; other++) {
            sum += vec4f(beacons[other].sight.position, f32(beacons[other].sight.present));
        }
        beacons[own].sum = sum;
    }
}

// Links them again in the order of their slots, so that sums over neighbours repeat bit for bit.
@compute @workgroup_size(64)
fn relink(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= this_round.beacons || beacons[thread.x].bucket == 0u {
        return;
    }
    let own = thread.x + 1u;
    let bucket = beacons[thread.x].bucket - 1u;
    var least = own;
    var next = NONE;
    for (var link = atomicLoad(&beacons[bucket].latest); link != 0u; link = beacons[link - 1u].earlier) {
        least = min(least, link);
        next = select(next, min(next, link), link > own);
    }
    beacons[thread.x].next = select(next, 0u, next == NONE);
    if least == own {
        beacons[bucket].first = own;
    }
}
