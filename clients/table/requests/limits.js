/** The most commands that the server takes in one batch. */
export const MAX_BATCH = 100;
