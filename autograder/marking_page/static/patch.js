// Patches a new screen into the old one, so that focus, scrolling and half-typed text survive.

export const isField = (node) =>
  node?.matches?.("textarea, input:not([type=hidden], [type=file])") ?? false;

export const isEdited = (field) => field.value !== field.defaultValue;

// `sent` holds the fields that were just saved, with the text that each held then.
export function patch(old, fresh, sent) {
  if (old.nodeName !== fresh.nodeName) {
    old.replaceWith(fresh);
  } else if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  } else if (isField(old) && old.name === fresh.name && old.type === fresh.type) {
    patchField(old, fresh, sent);
  } else if (old.matches("input, select")) {
    if (!old.isEqualNode(fresh) || old.type === "file") old.replaceWith(fresh);
  } else if (old.id === "materials") {
    // This pane fills itself.
    copyAttributes(old, fresh);
  } else {
    if (old.matches("details")) fresh.open = old.open;
    copyAttributes(old, fresh);
    patchChildren(old, fresh, sent);
  }
}

function patchField(old, fresh, sent) {
  const unsaved = isEdited(old) && sent.get(old) !== old.value;
  const value = unsaved ? old.value : fresh.defaultValue;
  copyAttributes(old, fresh);
  old.defaultValue = fresh.defaultValue;
  if (old.value !== value) old.value = value;
}

function patchChildren(old, fresh, sent) {
  const olds = [...old.childNodes];
  const freshes = [...fresh.childNodes];
  freshes.forEach((child, place) => {
    if (olds[place]) patch(olds[place], child, sent);
    else old.append(child);
  });
  olds.slice(freshes.length).forEach((child) => child.remove());
}

function copyAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}
