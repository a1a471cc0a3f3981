// What the views share: who is asking, what they can ask, and the digit last looked at.

import { get } from "./api/client.js";

const ROLES = ["public", "client", "reviewer", "admin"];

export const session = {
  /** The reply of GET /service. */
  service: null,
  /** The items of GET /models. */
  models: [],
  /** {reply, strokes}: the newest single digit, with its frame, which Inside takes apart. */
  specimen: null,

  /** Whether the page may hold anything that belongs to a key. */
  hasHadAccess: false,

  may(role) {
    return ROLES.indexOf(this.service?.access) >= ROLES.indexOf(role);
  },

  get isAdmin() {
    return this.may("admin");
  },

  async refresh() {
    this.service = await get("service");
    this.hasHadAccess ||= this.may("client");
    this.models = this.may("client") ? (await get("models")).items : [];
  },

  /** The version that answers when a request names no model. */
  get answering() {
    const [name, number] = this.service.default_model.split(":");
    const versions = this.models.find((model) => model.name === name)?.versions;
    return versions?.find(({ live, version }) => (number ? version === Number(number) : live));
  },

  /** Every version of one architecture, `lenet5` or `nnet`, the likeliest choice first. */
  versionsOf(kind) {
    const rank = (each) => 4 * (each === this.answering) + 2 * each.live + (each.name === kind);
    return this.models
      .flatMap((model) => model.versions)
      .filter((version) => version.card.architecture.kind === kind)
      .sort((a, b) => rank(b) - rank(a));
  },

  kindOf(name) {
    if (this.service?.keyless) return name.match(/^(lenet5|nnet)/)?.[0];
    const model = this.models.find((model) => model.name === name);
    return model?.versions.find((version) => version.live)?.card.architecture.kind;
  },
};
