// The key lasts as long as the tab, unless its owner asks this device to remember it.

const NAME = "inkdigit.key";
let held;

export function storedKey() {
  held ??= withStorage(() => sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME)) ?? "";
  return held;
}

export function storeKey(key, { remember = false } = {}) {
  held = key;
  keepForNextLoad(key, { remember });
}

/** This page goes on under the key that it has. */
export function keepForNextLoad(key, { remember = false } = {}) {
  withStorage(() => {
    for (const storage of [sessionStorage, localStorage]) storage.removeItem(NAME);
    if (key) (remember ? localStorage : sessionStorage).setItem(NAME, key);
  });
}

/** A tab that has no key takes the one that another tab asks this device to remember. */
export function onRememberedKey(then) {
  addEventListener("storage", ({ key, newValue, storageArea }) => {
    if (key !== NAME || storageArea !== localStorage || !newValue || storedKey()) return;
    held = newValue;
    then();
  });
}

export const forgetTabsKey = () => withStorage(() => sessionStorage.removeItem(NAME));

export function withStorage(use) {
  try {
    return use();
  } catch {
    return null; // a browser that blocks cookies throws at the very mention of storage
  }
}
