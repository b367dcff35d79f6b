import { bundle } from "../../bin/bundle.js";

/** Tests run the built command, so it is built once before any of them. */
export default () => bundle();
