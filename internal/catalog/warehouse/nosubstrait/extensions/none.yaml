# iceberg-go needs one extension to have been loaded, even one that defines nothing.
urn: extension:inari:none
