// A template in the making. Nothing here knows of the page.
//
// A field is {name, box, kind, rules, roster}, and a sum is {parts, total}, of fields.

import { formWith, get, getBlob, post } from "../api/client.js";
import { Problem } from "../api/problem.js";
import { clamp } from "../nets/vectors.js";
import { canBeAdded, kindOf, regionOf } from "./kinds.js";

const MOST_FIELDS = 200;
const SMALLEST_SIDE = 8;

export class Draft {
  name = "";
  fields = [];
  sums = [];
  /** What the service found: null while it is looking. */
  proposals = null;
  isChanged = false;

  static async ofFile(file, page = 1) {
    const preview = await post("drafts/preview", formWith(file, { page }));
    return Object.assign(new Draft(), { file, page }, preview);
  }

  static async ofTemplate(id) {
    const path = `templates/${id}`;
    const [stored, rosters, png] = await Promise.all([
      get(path),
      get(`${path}/rosters`),
      getBlob(`${path}/picture`),
    ]);
    const draft = await Draft.ofFile(new File([png], "sheet.png"));
    const scale = draft.size[0] / stored.size[0];
    draft.fields = stored.fields.map((name) => {
      const { box, ...rules } = stored.regions[name];
      const roster = Object.hasOwn(rosters, name) ? rosters[name] : null;
      if (roster) delete rules.choices;
      return {
        name,
        box: draft.within(box.map((n) => n * scale)),
        kind: kindOf(rules, roster),
        rules,
        roster,
      };
    });
    const named = (name) => draft.fields.find((field) => field.name === name);
    draft.sums = stored.sums.map(({ parts, total }) => ({
      parts: parts.map(named),
      total: named(total),
    }));
    return Object.assign(draft, { id, name: stored.name });
  }

  /** The proposals that no field covers. */
  get untaken() {
    return (this.proposals ?? []).filter(
      ({ box }) => !this.fields.some((field) => holds(field.box, box)),
    );
  }

  async propose() {
    try {
      this.proposals = (
        await post("templates/proposals", formWith(this.file, { page: this.page }))
      ).items;
    } finally {
      this.proposals ??= [];
    }
  }

  /** It takes the kind of the field before it, since a form's fields are mostly alike. */
  add({ box, boxes }) {
    if (this.fields.length >= MOST_FIELDS)
      throw unfit(`A template may have ${MOST_FIELDS} fields.`);
    const like = this.fields.findLast(({ kind }) => kind !== "roster") ?? {
      kind: "whole",
      rules: { min: 0 },
    };
    let number = this.fields.length + 1;
    while (this.fields.some(({ name }) => name === `field ${number}`)) number++;
    const { min, max, decimals, fixed_decimals, dash } = like.rules;
    const field = {
      name: `field ${number}`,
      box: this.within(box),
      kind: like.kind,
      rules: { min, max, decimals, fixed_decimals, dash, boxes },
    };
    this.fields.push(field);
    return field;
  }

  /** A box that is drawn around several proposals takes them, and is no field itself. */
  addAround(box) {
    const inside = this.untaken.filter((proposal) => holds(box, proposal.box));
    return (inside.length > 1 ? inside : [{ box }]).map((each) => this.add(each))[0];
  }

  remove(field) {
    const others = (fields) => fields.filter((other) => other !== field);
    this.fields = others(this.fields);
    this.sums = this.sums.filter(({ total }) => total !== field);
    for (const sum of this.sums) sum.parts = others(sum.parts);
  }

  /** The order of the fields is that of the spreadsheet's columns. */
  reorder(field, by) {
    const from = this.fields.indexOf(field);
    this.fields.splice(from, 1);
    this.fields.splice(Math.max(from + by, 0), 0, field);
  }

  within([x, y, ...sides]) {
    const [width, height] = sides.map((side, axis) =>
      clamp(Math.round(side), SMALLEST_SIDE, this.size[axis]),
    );
    return [
      clamp(Math.round(x), 0, this.size[0] - width),
      clamp(Math.round(y), 0, this.size[1] - height),
      width,
      height,
    ];
  }

  /** The options of POST /templates, but for the name. It throws if they are unfit. */
  get options() {
    const names = this.fields.map(({ name }) => name);
    const twice = names.find((name, i) => names.indexOf(name) < i);
    const rostered = this.fields.filter(({ kind }) => kind === "roster");
    const lacking = rostered.find(({ roster }) => !roster);
    const sums = this.sums.map(({ parts, total }) => ({
      parts: parts.filter((part) => part !== total && canBeAdded(part)).map(({ name }) => name),
      total: total.name,
    }));
    const bare = sums.find(({ parts }) => !parts.length);
    const swapped = this.fields.find((field) => regionOf(field).min > regionOf(field).max);
    if (!names.length) throw unfit("Mark at least one field on the sheet.");
    if (names.includes("")) throw unfit("Every field needs a name.");
    if (twice) throw unfit(`Two fields are called “${twice}”. Rename one.`);
    if (swapped) throw unfit(`The least value of “${swapped.name}” is above its most. Swap them.`);
    if (lacking) throw unfit(`Choose the roster for “${lacking.name}”.`);
    if (bare) throw unfit(`Tick the fields that add up to “${bare.total}”.`);
    return {
      page: this.page,
      regions: byName(this.fields, regionOf),
      sums,
      rosters: byName(rostered, ({ roster }) => roster),
    };
  }
}

/** An object whose keys keep the fields' order. A plain one puts "1" and "2" first. */
function byName(fields, value) {
  const names = fields.map(({ name }) => name);
  const object = Object.fromEntries(fields.map((field) => [field.name, value(field)]));
  return new Proxy(object, { ownKeys: () => names });
}

/** Whether the first box holds the middle of the second. */
const holds = ([left, top, width, height], [x, y, w, h]) =>
  Math.abs(x + w / 2 - left - width / 2) < width / 2 &&
  Math.abs(y + h / 2 - top - height / 2) < height / 2;

const unfit = (why) => new Problem(why, "bad_template");
