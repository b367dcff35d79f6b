/** The `v` of every event. A change to it needs a migration. */
export const LOG_VERSION = 1;
