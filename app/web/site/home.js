// @ts-check
// Where a site is, and the name under which a browser keeps its work.

export const FOLDER = new URL(".", location.href).href

/** It leaves out the number in the address of a Moodle resource, which rises whenever that is edited. */
export const HOME = `lrbm:${new URL(FOLDER).pathname.replace(/(\/mod_resource\/content)\/\d+\//, "$1/")}`
