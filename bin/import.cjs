// Code that V8 takes from its cache has lost its `import()`, so the bundles borrow this one.
module.exports = (url) => import(url);
