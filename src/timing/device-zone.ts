import { DAY, MINUTE } from '../units.js';
import { type Zone, zoneNamed } from './zone.js';

/**
 * Returns a function that gives the device's zone. Asking `Intl` costs as much as dozens of runs, so it is asked when
 * the offsets of `Date` have changed, and once a minute for the zones that share them.
 */
export function deviceZoneReader(): (now: number) => Zone {
  let known: { zone: Zone; askedAt: number; probes: Date[]; offsets: number[] } | undefined;
  return (now) => {
    const stale =
      !known ||
      Math.abs(now - known.askedAt) >= MINUTE ||
      known.probes.some((probe, index) => probe.getTimezoneOffset() !== known?.offsets[index]);
    if (!known || stale) {
      // A device with no usable setting gives no name, or one that `Intl` itself refuses.
      const name: string | undefined = new Intl.DateTimeFormat().resolvedOptions().timeZone;
      const probes = [new Date(now), new Date(now + 182 * DAY)];
      const zone = zoneNamed(!name || name === 'Etc/Unknown' ? 'UTC' : name);
      known = { zone, askedAt: now, probes, offsets: probes.map((probe) => probe.getTimezoneOffset()) };
    }
    return known.zone;
  };
}
