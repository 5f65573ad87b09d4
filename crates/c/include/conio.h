/* Only functions, which are in the library's table. */
