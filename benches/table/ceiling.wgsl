// Plain kernels that read and write 32 bytes a particle, and do nothing else.

override WIDTH: u32;

@group(0) @binding(0) var<storage, read_write> first: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> second: array<vec4f>;

fn particle(group: vec3u, groups: vec3u, lane: u32) -> u32 {
    return (group.y * groups.x + group.x) * WIDTH + lane;
}

// Two columns, changed in place.
@compute @workgroup_size(WIDTH)
fn columns(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let i = particle(group, groups, lane);
    first[i] += 1.0;
    second[i] += 1.0;
}

// One array of structs, changed in place.
@compute @workgroup_size(WIDTH)
fn structs(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let i = particle(group, groups, lane) * 2u;
    first[i] += 1.0;
    first[i + 1u] += 1.0;
}

// One array of structs, copied to another.
@compute @workgroup_size(WIDTH)
fn copy(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let i = particle(group, groups, lane) * 2u;
    second[i] = first[i];
    second[i + 1u] = first[i + 1u];
}

// One vec4 a thread, changed in place, with twice the threads.
@compute @workgroup_size(WIDTH)
fn halves(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    first[particle(group, groups, lane)] += 1.0;
}
