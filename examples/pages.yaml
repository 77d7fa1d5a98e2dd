# The files of ./pages, as a site.
name: pages
services:
  static-site:
    set:
      content: ./pages
