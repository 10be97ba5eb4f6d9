/** One line of the benchmark's table. Every figure is a median, and less is better. */
export interface Row {
  work: string;
  unit: string;
  ours: number;
  peer?: { name: string; value: number };
  target?: string;
}
