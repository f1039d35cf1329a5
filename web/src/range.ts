import type { Axes, Kernel } from "./reflection.js";

/** The work-items of a launch. Each list has one to three numbers. */
export interface Range {
  size: number[];
  /** By default it is the kernel's required size, or else about 64 work-items. */
  groupSize?: number[];
  offset?: number[];
}

/** One dispatch, with what the reflection may ask of it under these names. */
export interface Dispatch {
  groups: Axes;
  words: Record<string, number[]>;
}

/** A run of groups of one size, along an axis. */
interface Stretch {
  firstGroup: number;
  groups: number;
  side: number;
}

const DEFAULT_GROUPS = [[64], [8, 8], [4, 4, 4]];

function axes(numbers: number[], filler: number): Axes {
  return [numbers[0] ?? filler, numbers[1] ?? filler, numbers[2] ?? filler];
}

function stretches(size: number, side: number, mostGroups: number): Stretch[] {
  const whole = Math.floor(size / side);
  const all: Stretch[] = [];
  for (let firstGroup = 0; firstGroup < whole; firstGroup += mostGroups) {
    all.push({ firstGroup, groups: Math.min(mostGroups, whole - firstGroup), side });
  }
  if (size % side) all.push({ firstGroup: whole, groups: 1, side: size % side });
  return all;
}

/** A range takes several dispatches if its last groups are smaller, or if it has more groups than one allows. */
export function dispatches(kernel: Kernel, range: Range, mostGroups: number): Dispatch[] {
  const required = kernel.required_local_size;
  const size = axes(range.size, 1);
  const group = axes(range.groupSize ?? required ?? DEFAULT_GROUPS[range.size.length - 1] ?? [], 1);
  const offset = axes(range.offset ?? [], 0);
  const isWord = (number: number) => number === number >>> 0;
  if (!DEFAULT_GROUPS[range.size.length - 1] || ![...size, ...group, ...offset].every(isWord) || group.includes(0)) {
    throw new RangeError("a range has one to three axes, each with whole numbers and a group size above 0");
  }
  if (required?.some((side, axis) => side !== group[axis] || (size[axis] ?? 0) % side)) {
    throw new RangeError(`${kernel.name} needs whole work-groups of ${required.join(" x ")}`);
  }
  if (group[0] * group[1] * group[2] > (kernel.most_threads ?? Infinity)) {
    throw new RangeError(`a work-group of ${kernel.name} has at most ${kernel.most_threads} work-items`);
  }
  const common = {
    work_dim: [range.size.length],
    global_size: size,
    global_offset: offset,
    enqueued_local_size: group,
    group_count: size.map((extent, axis) => Math.ceil(extent / (group[axis] ?? 1))),
  };
  const along = (axis: 0 | 1 | 2) => stretches(size[axis], group[axis], mostGroups);
  const all: Dispatch[] = [];
  for (const z of along(2)) {
    for (const y of along(1)) {
      for (const x of along(0)) {
        const first: Axes = [x.firstGroup, y.firstGroup, z.firstGroup];
        const region_offset = ([0, 1, 2] as const).map((axis) => offset[axis] + first[axis] * group[axis]);
        const words = { ...common, local_size: [x.side, y.side, z.side], region_group_offset: first, region_offset };
        all.push({ groups: [x.groups, y.groups, z.groups], words });
      }
    }
  }
  return all;
}
