import { bySeverity } from '../diagnosis/report.js';
import type { Incident, Report } from '../diagnosis/report.js';
import { keyOf } from '../resources/object.js';
import { getOrAdd, groupBy, unique, uniqueBy } from '../support/collections.js';
import { DAY, HOUR } from '../support/time.js';
import { Sight } from './sight.js';
import { changeOf } from './state.js';
import type { Change, Member, OpenIncident, Routing } from './state.js';

/** A lower severity, or a part that split off, is believed once it has lasted this long. */
const SETTLES_AFTER = HOUR;
/** An incident that -n, --check or --skip has left out for this long is no longer watched. */
const FORGOTTEN_AFTER = DAY;

export interface TrackOptions {
  /** Follow incidents of severity info too. */
  readonly withInfo?: boolean;
  /** How long an incident must stay away to be resolved, in milliseconds. */
  readonly resolveAfter?: number;
}

const routingOf = (parts: readonly Incident[]): Routing => {
  const [tenant, another] = unique(parts.flatMap(({ tenants }) => tenants));
  return {
    move: parts.every(({ move }) => move === 'tenant') ? 'tenant' : 'operator',
    tenant: another === undefined ? tenant : undefined,
  };
};

/** Carries the open incidents, oldest first, through one report. */
export function track(open: readonly OpenIncident[], report: Report, options: TrackOptions = {}) {
  const watched = open.filter(({ severity }) => options.withInfo || severity !== 'info');
  return new Tracker(watched, report, options).run();
}

class Tracker {
  readonly #sight: Sight;
  readonly #now: string;
  readonly #changes: Change[] = [];
  /** The open incident that each of the report's continues. The others are new. */
  readonly #continues = new Map<Incident, OpenIncident>();

  constructor(
    private readonly open: readonly OpenIncident[],
    report: Report,
    private readonly options: TrackOptions,
  ) {
    this.#sight = new Sight(report, open, options.withInfo ?? false);
    this.#now = report.generatedAt;
  }

  run(): { incidents: OpenIncident[]; changes: Change[] } {
    this.#match();
    const { incidents } = this.#sight;
    const shown = groupBy(incidents, (incident) => this.#continues.get(incident));
    for (const [known, parts] of shown) shown.set(known, this.#withoutSettledSplits(known, parts));
    const lasting = this.open.flatMap((known) => {
      const [worst, ...rest] = shown.get(known) ?? [];
      return worst ? this.#refresh(known, worst, rest) : (this.#holdOrClose(known) ?? []);
    });
    const begun = incidents.filter((incident) => !this.#continues.has(incident)).map((one) => this.#begin(one));
    return { incidents: [...lasting, ...begun], changes: this.#changes };
  }

  /** By id; else an incident whose roots were all known is an old fault under a new name. */
  #match(): void {
    const byId = new Map(this.open.flatMap((known) => Object.keys(known.standsFor).map((id) => [id, known])));
    const byFinding = new Map<string, OpenIncident>();
    for (const known of this.open) {
      byId.set(known.id, known);
      for (const { member } of known.members.flatMap((one) => this.#sight.successorsOf(one))) {
        getOrAdd(byFinding, member.id, () => known);
      }
    }
    for (const incident of this.#sight.incidents) {
      const roots = this.#sight.membersOf(incident).filter(({ root }) => root);
      const holders = roots.map(({ id }) => byFinding.get(id));
      const known = byId.get(incident.id) ?? (holders.every(Boolean) ? holders[0] : undefined);
      if (known) this.#continues.set(incident, known);
    }
  }

  /** A symptom that has long outlived its link to the cause is a fault of its own, with its own fix. */
  #withoutSettledSplits(known: OpenIncident, parts: Incident[]): Incident[] {
    if (this.#hiddenOf(known).length > 0) return parts;
    const main = parts.find(({ id }) => id === known.id) ?? parts[0];
    return parts.filter((part) => {
      const stays = part === main || this.#since(known.standsFor[part.id]) < SETTLES_AFTER;
      if (!stays) this.#continues.delete(part);
      return stays;
    });
  }

  #begin(incident: Incident): OpenIncident {
    const { id, severity, title } = incident;
    const times = { firstSeen: this.#now, lastSeen: this.#now, standsFor: { [id]: this.#now } };
    const members = this.#sight.membersOf(incident);
    const begun = { id, severity, title, announcedAs: title, ...times, ...routingOf([incident]), members };
    this.#changes.push(changeOf('new', begun, this.#now));
    return begun;
  }

  #refresh(known: OpenIncident, worst: Incident, rest: Incident[]): OpenIncident {
    const parts = [worst, ...rest];
    const hidden = this.#hiddenOf(known);
    const isHigher = bySeverity(worst, known) < 0;
    const isWorse = isHigher || this.#hasRelapsed(known, parts);
    const isMilder = bySeverity(worst, known) > 0 && hidden.length === 0;
    const hasSettled = isMilder && this.#since(known.milderSince) >= SETTLES_AFTER;
    const refreshed = {
      ...known,
      ...routingOf(parts),
      severity: isHigher || hasSettled ? worst.severity : known.severity,
      milderSince: isMilder && !hasSettled ? (known.milderSince ?? this.#now) : undefined,
      title: worst.title,
      announcedAs: isWorse ? worst.title : known.announcedAs,
      lastSeen: this.#now,
      standsFor: Object.fromEntries(parts.map(({ id }) => [id, known.standsFor[id] ?? this.#now])),
      partOf: undefined,
      members: [...parts.flatMap((part) => this.#sight.membersOf(part)), ...hidden],
    };
    if (isWorse) this.#changes.push(changeOf('worse', refreshed, this.#now));
    return refreshed;
  }

  /** Its cause is back, after a long time in which only a symptom kept it open. */
  #hasRelapsed(known: OpenIncident, parts: Incident[]): boolean {
    const own = parts.find(({ id }) => id === known.id);
    if (!own || known.id in known.standsFor) return false;
    const held = new Set(known.members.map(({ resource }) => keyOf(resource)));
    return (
      Object.values(known.standsFor).some((since) => this.#since(since) >= SETTLES_AFTER) &&
      this.#sight.membersOf(own).some(({ root, resource }) => root && !held.has(keyOf(resource)))
    );
  }

  /** For one that the report does not show. Undefined closes it. */
  #holdOrClose(known: OpenIncident): OpenIncident | undefined {
    const hidden = this.#hiddenOf(known);
    // Its symptoms may have other known causes, so they keep it open only under a cause that is newly found.
    const moved = known.members.flatMap((member) =>
      this.#sight.successorsOf(member).filter(({ incident }) => member.root || !this.#continues.has(incident)),
    );
    if (moved[0]) {
      const { incident } = moved[0];
      const members = uniqueBy([...moved.map(({ member }) => ({ ...member, root: true })), ...hidden], ({ id }) => id);
      const partOf = (this.#continues.get(incident) ?? incident).id;
      return { ...known, lastSeen: this.#now, standsFor: {}, partOf, members };
    }
    if (this.#sight.showsEarly(known)) return { ...known, lastSeen: this.#now, partOf: undefined };
    const absence = this.#since(known.lastSeen);
    if (hidden.length > 0) {
      const isWatched = absence < FORGOTTEN_AFTER || hidden.some((member) => this.#sight.wasAttempted(member));
      return isWatched ? { ...known, partOf: undefined } : undefined;
    }
    if (known.members.some((member) => member.root && this.#sight.isIgnored(member))) return undefined;
    if (this.options.resolveAfter && absence < this.options.resolveAfter) return { ...known, partOf: undefined };
    this.#changes.push(changeOf('resolved', known, this.#now));
    return undefined;
  }

  #hiddenOf(known: OpenIncident): Member[] {
    return known.members.filter((member) => this.#sight.isHidden(member));
  }

  #since(time: string | undefined): number {
    return Date.parse(this.#now) - Date.parse(time ?? this.#now);
  }
}
