// What the views share: who is asking, what they can ask, and the digit last looked at.

import { get } from "./api/client.js";

export const session = {
  /** The reply of GET /service. */
  service: null,
  /** The items of GET /models. */
  models: [],
  /** {reply, strokes}: the newest single digit, with its frame, which Inside takes apart. */
  specimen: null,

  get isAdmin() {
    return this.service?.access === "admin";
  },

  async refresh() {
    this.service = await get("service");
    this.models = this.service.access === "public" ? [] : (await get("models")).items;
  },

  /** Every version of one architecture, `lenet5` or `nnet`, the likeliest choice first. */
  versionsOf(kind) {
    const rank = ({ name, live }) =>
      4 * live + 2 * (name === this.service.default_model) + (name === kind);
    return this.models
      .flatMap((model) => model.versions)
      .filter((version) => version.card.architecture.kind === kind)
      .sort((a, b) => rank(b) - rank(a));
  },

  kindOf(name) {
    const model = this.models.find((model) => model.name === name);
    return model?.versions.find((version) => version.live)?.card.architecture.kind;
  },
};
