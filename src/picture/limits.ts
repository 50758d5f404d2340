/** The largest size that a picture can be asked for. */
export const MAX_PICTURE_SIZE = 64;
