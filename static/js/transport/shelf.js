// The student's files, kept in their own browser for a day, so that Back and reload find them again.
const DAY = 24 * 3600 * 1000;

const resultOf = (request) =>
  new Promise((resolve, reject) =>
    Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }),
  );

// Where storage is blocked or full, the shelf is simply empty.
async function withShelf(use) {
  try {
    const opening = indexedDB.open("lattice-tutor");
    opening.onupgradeneeded = () => opening.result.createObjectStore("files");
    const shelf = (await resultOf(opening)).transaction("files", "readwrite").objectStore("files");
    shelf.delete(IDBKeyRange.upperBound(Date.now() - DAY));
    return await resultOf(use(shelf));
  } catch {
    return undefined;
  }
}

// Files are kept under the time at which they were put there.
export const putOnShelf = (time, files) => withShelf((shelf) => shelf.put(files, time));
export const takeFromShelf = (time) => withShelf((shelf) => shelf.get(time));
export const dropFromShelf = (time) => withShelf((shelf) => shelf.delete(time));
