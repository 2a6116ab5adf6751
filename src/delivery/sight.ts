import { couldHaveSeen } from '../diagnosis/compare.js';
import { findingsByIncident } from '../diagnosis/report.js';
import type { Incident, Report } from '../diagnosis/report.js';
import { keyOf } from '../resources/object.js';
import { groupBy } from '../support/collections.js';
import { isLoud } from '../verdicts/verdict.js';
import type { Member, OpenIncident } from './state.js';

/** A finding of this run, with the incident that holds it. */
export interface Sighting {
  readonly member: Member;
  readonly incident: Incident;
}

/** What one report shows of the findings that earlier runs knew. */
export class Sight {
  readonly incidents: readonly Incident[];
  readonly #report: Report;
  readonly #byId: Map<string, Sighting>;
  readonly #byIncident: Map<Incident, Sighting[]>;
  readonly #freshByResource: Map<string, Sighting[]>;
  readonly #ignored: Set<string>;
  readonly #early: Set<string>;
  readonly #couldHaveSeen: ReturnType<typeof couldHaveSeen>;
  readonly #ranWhole: ReturnType<typeof couldHaveSeen>;

  constructor(report: Report, open: readonly OpenIncident[], withInfo: boolean) {
    const counts = (subject: Pick<Incident, 'severity'>) => withInfo || isLoud(subject);
    const findingsOf = findingsByIncident(report);
    const scope = report.namespace ? { scope: report.namespace } : {};
    this.incidents = report.incidents.filter(counts);
    const sightings = this.incidents.flatMap((incident) =>
      findingsOf(incident)
        .filter(counts)
        .map(({ id, check, resource, causedBy }) => ({
          member: { id, check, resource, root: causedBy.length === 0, ...scope },
          incident,
        })),
    );
    const known = new Set(open.flatMap(({ members }) => members.map(({ id }) => id)));
    this.#report = report;
    this.#byId = new Map(sightings.map((sighting) => [sighting.member.id, sighting]));
    this.#byIncident = groupBy(sightings, ({ incident }) => incident);
    this.#freshByResource = groupBy(sightings, ({ member }) =>
      known.has(member.id) ? undefined : keyOf(member.resource),
    );
    this.#ignored = new Set(report.ignored.map(({ id }) => id));
    const isEarly = ({ early }: Pick<Incident, 'early'>) => early;
    this.#early = new Set([
      ...report.incidents.filter(isEarly).map(({ id }) => id),
      ...report.findings.filter(isEarly).map(({ resource }) => keyOf(resource)),
    ]);
    this.#couldHaveSeen = couldHaveSeen(report);
    this.#ranWhole = couldHaveSeen({ ...report, namespace: undefined });
  }

  membersOf(incident: Incident): Member[] {
    return (this.#byIncident.get(incident) ?? []).map(({ member }) => member);
  }

  /** The finding itself, or what has just replaced it on its resource, as a loop replaces a timeout. */
  successorsOf({ id, resource }: Member): Sighting[] {
    const same = this.#byId.get(id);
    return same ? [same] : (this.#freshByResource.get(keyOf(resource)) ?? []);
  }

  /** Its fault shows again, only too young for an alarm, as after a failing pod was replaced. */
  showsEarly({ id, members }: OpenIncident): boolean {
    return this.#early.has(id) || members.some(({ resource }) => this.#early.has(keyOf(resource)));
  }

  isIgnored({ id }: Member): boolean {
    return this.#ignored.has(id);
  }

  /** The report lacks the finding, and that proves nothing. */
  isHidden(member: Member): boolean {
    if (this.#byId.has(member.id) || this.isIgnored(member)) return false;
    // A cause outside the namespace shows under -n, so the same -n can also see it go.
    return !(member.scope === this.#report.namespace ? this.#ranWhole : this.#couldHaveSeen)(member);
  }

  /** It is hidden by a failure, and not by -n, --check or --skip. */
  wasAttempted({ check, resource, scope }: Member): boolean {
    const { namespace, checks } = this.#report;
    return checks.includes(check) && (!namespace || namespace === scope || namespace === resource.namespace);
  }
}
