// Takes files and folders from the reader, whether dropped anywhere on the page or chosen in a dialog.
// A file is passed on as { path, file }, with its path within what was given.

import { element } from "./dom.js";

const isVisible = ({ path }) => !path.split("/").some((part) => part.startsWith("."));
const byPath = (a, b) => a.path.localeCompare(b.path);

// Resolves to the files in an entry of the file system, which is a file or a folder.
async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    return [{ path: entry.fullPath.slice(1), file: await new Promise((done, fail) => entry.file(done, fail)) }];
  }
  const reader = entry.createReader();
  const files = [];
  // A reader gives a folder's entries in batches, and then an empty one.
  for (let batch; (batch = await new Promise((done, fail) => reader.readEntries(done, fail))).length; ) {
    files.push(...(await Promise.all(batch.map(filesIn))).flat());
  }
  return files;
}

// Calls `receive` with a promise of the files of each drop. The browser itself never gets to open one.
export function onDrop(receive) {
  for (const type of ["dragenter", "dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragenter" || type === "dragover");
      if (type !== "drop") return;
      // The items can be read only during the event. A file from another program may have no entry.
      const found = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => {
        const entry = item.webkitGetAsEntry();
        return entry ? filesIn(entry) : [{ path: item.getAsFile().name, file: item.getAsFile() }];
      });
      receive(Promise.all(found).then((lists) => lists.flat().sort(byPath)));
    });
  }
}

// Returns a box that invites a drop, with buttons to choose files or a folder instead.
export function dropZone(invitation, receive) {
  const chooser = (label, properties) => {
    const input = element("input", { type: "file", ...properties });
    input.onchange = () => {
      const files = [...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file }));
      input.value = ""; // Choosing the same file again is then a change too.
      receive(files.filter(isVisible).sort(byPath));
    };
    return element("label.chooser", {}, label, input);
  };
  return element("div.drop", {},
    element("p", {}, invitation),
    element("div.controls", {},
      chooser("Choose files", { multiple: true }), chooser("Choose a folder", { webkitdirectory: true })));
}
