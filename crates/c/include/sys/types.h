/* Only names for integer types, which are in the library's table. */
