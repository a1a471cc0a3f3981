// Making, listing and revoking keys.

import { get, post, remove } from "../api/client.js";
import { write } from "../api/writes.js";
import { session } from "../session.js";
import { button, field, figure, form, select, table } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { capitalised, count, moment } from "../ui/format.js";
import { complaint } from "../ui/notices.js";

const ROLES = {
  client: "Reads digits and documents, and sees only its own.",
  reviewer: "Also sees and corrects what everyone sent.",
  admin: "May do everything, such as making keys.",
  public: "Safe in a web page: it can only recognise, and only from the sites that you name.",
};
const STATES = { active: "accepted", expired: "blank", revoked: "refused" };
const COLUMNS = ["Name", "Role", "State", "Expires", { number: "A minute" }];

export function keysView() {
  const name = h("input", { required: true, maxlength: 64, autocomplete: "off" });
  const role = select(
    Object.keys(ROLES).map((each) => [each, capitalised(each)]),
    { onchange: describe },
  );
  const origins = h("input", { required: true, placeholder: "https://shop.example" });
  const lastDay = h("input", { type: "date" });
  const rate = h("input", { type: "number", min: 1 });
  const sites = field("Sites, with spaces between them", origins);
  const [about, list, secret, refusal] = [
    h("p.note"),
    h(".key-list"),
    h(".stack.secret", { "aria-live": "polite" }),
    complaint(),
  ];
  const making = h("button.primary", "Make the key");

  function describe() {
    about.textContent = ROLES[role.value];
    sites.hidden = origins.disabled = role.value !== "public";
  }

  async function make(keyForm) {
    const wanted = {
      name: name.value.trim(),
      role: role.value,
      origins: origins.disabled
        ? undefined
        : origins.value.match(/[^\s,]+/g)?.map((site) => site.replace(/\/$/, "")),
      expires_at: lastDay.value ? new Date(`${lastDay.value}T23:59:59`) : undefined,
      rate_limit: rate.valueAsNumber || undefined,
    };
    making.disabled = true;
    const made = await refusal.over(() => post("keys", wanted));
    making.disabled = false;
    if (!made) return;
    keyForm.reset(); // or the next key would have this one's role
    const copy = h("input", { readonly: true, value: made.secret, onfocus: () => copy.select() });
    fill(
      secret,
      field(`The key “${made.name}”`, copy),
      h("p.missing", "Copy it now. It cannot be shown again."),
    );
    copy.focus();
    await enter();
  }

  function row(key) {
    const revoking = button("Revoke", () => revoke(key), {
      class: "quiet",
      "aria-label": `Revoke ${key.name}`,
    });
    return h(
      "tr",
      h("th", { scope: "row" }, h("bdi", key.name)),
      h("td", capitalised(key.role), " ", h("small", key.origins?.join(" "))),
      h("td", h("span.badge", { "data-verdict": STATES[key.state] }, capitalised(key.state))),
      h("td", { "data-heading": "Expires" }, key.expires_at ? moment(key.expires_at) : "Never"),
      h("td.number", { "data-heading": "A minute" }, key.rate_limit ? count(key.rate_limit) : "–"),
      h("td", key.state === "active" && revoking),
    );
  }

  async function revoke({ id, name }) {
    const own = name === session.service.key_name ? " It is the key that you are using." : "";
    if (!confirm(`Revoke “${name}”? Whatever uses it stops working.${own}`)) return;
    await write("keys", () => remove(`keys/${id}`));
    await enter();
  }

  async function enter() {
    describe();
    const { items } = await get("keys");
    const columns = [...COLUMNS, h("span.unseen", "Revoke")];
    fill(list, items.length ? table("Keys", columns, items.map(row)) : h("p.empty", "None yet."));
  }

  const parts = [
    field("Name", name),
    field("Role", role),
    about,
    sites,
    field("Last day, if any", lastDay),
    field("Most requests a minute, if limited", rate),
  ];
  const element = h(
    "section",
    h(".title-row", h("h1", "Access. ", h("em", "A key for each person and program."))),
    h(
      ".workshop",
      figure("A new key", null, form(".stack", make, parts, refusal.element, making), secret),
      figure("Keys", "The key in admin.key, and those of the environment, are not listed.", list),
    ),
  );
  return { element, enter, leave: () => fill(secret) };
}
