/** Holds a weights file, and no code. */
module demo.files {}
