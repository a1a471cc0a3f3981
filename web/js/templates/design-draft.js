// A form that the service lays out and prints.
//
// Its `sheet` is {title, instructions, paper, copies, name_columns}, as the API has them.

import { get, post } from "../api/client.js";
import { byName, Draft, own, unfit } from "./draft.js";
import { fieldFrom, optionsOf } from "./kinds.js";

const PRINTED = ["caption", "heading", "new_page", "lines"];

export class DesignDraft extends Draft {
  static blank() {
    const draft = new DesignDraft();
    draft.sheet = { title: "", instructions: "", paper: "A4", copies: 0 };
    draft.add();
    return draft.begin();
  }

  static async ofTemplate({ id, name, printing }) {
    const rosters = await get(`templates/${id}/rosters`);
    const { fields, sums = [], make_out, ...sheet } = printing.design;
    const draft = Object.assign(new DesignDraft(), { id, name });
    draft.sheet = { instructions: "", paper: "A4", copies: 0, ...sheet };
    draft.fields = printing.pages.flat().map((name) => ({
      ...fieldFrom(name, fields[name], own(rosters, name), PRINTED),
      isMadeOut: name === make_out,
    }));
    draft.loadSums(sums);
    return draft.begin();
  }

  /** The design, as the API takes it. It throws if it is unfit. */
  get options() {
    if (!this.fields.length) throw unfit("Add at least one field.");
    const make_out = this.fields.find(
      ({ kind, isMadeOut }) => kind === "roster" && isMadeOut,
    )?.name;
    return {
      ...this.sheet,
      fields: byName(this.fields, optionsOf),
      ...this.sumsAndRosters,
      make_out,
    };
  }

  save(name) {
    return post("templates/designs", { ...this.options, name });
  }
}
