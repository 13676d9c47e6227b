// npm may write a lockfile with only its own platform's optional packages. Elsewhere `npm ci` then refuses it, or leaves
// out a native part. "hide" takes what the lockfile lacks off its lists, and after the install "add" fetches what suits here.
const fs = require('fs'), path = require('path'), { execFileSync } = require('child_process');
const read = file => JSON.parse(fs.readFileSync(file, 'utf8').replace(/^\ufeff/, ''));
const write = (file, value) => fs.writeFileSync(file, JSON.stringify(value));
const notes = path.join(process.env.HOME, 'lacking.json');

function hide() {
  const file = ['npm-shrinkwrap.json', 'package-lock.json'].find(name => fs.existsSync(name));
  const lacking = {};
  let lock = {};
  try { lock = read(file); } catch (error) { /* npm says what is wrong with it */ }
  const entries = lock.packages || {};
  const finds = (dir, name) => path.join(dir, 'node_modules', name) in entries || dir !== '.' && finds(path.dirname(dir), name);
  for (const [key, entry] of Object.entries(entries)) {
    const dir = key || '.';
    // All that an optional package needs is optional too.
    for (const list of entry.optional ? ['optionalDependencies', 'dependencies', 'peerDependencies'] : ['optionalDependencies']) {
      for (const [name, range] of Object.entries(entry[list] || {})) {
        const isUnwanted = list === 'peerDependencies' && ((entry.peerDependenciesMeta || {})[name] || {}).optional;
        if (isUnwanted || finds(dir, name) || !/^(npm:\S+@)?[^:/]*$/.test(range)) continue;
        delete entry[list][name];
        lacking[dir] = { ...lacking[dir], [name]: range };
        const own = path.join(dir, 'package.json');
        if (fs.existsSync(own)) {
          const manifest = read(own);
          if ((manifest[list] || {})[name] === range) delete manifest[list][name];
          write(own, manifest);
        }
      }
    }
  }
  if (Object.keys(lacking).length > 0) write(file, lock);
  write(notes, lacking);
}

// Each goes inside the package that wants it, where no other version is in the way.
function add() {
  for (const [dir, optionalDependencies] of Object.entries(read(notes))) {
    if (!fs.existsSync(dir)) continue;
    const cwd = fs.mkdtempSync(path.join(process.env.HOME, 'lacking-'));
    write(path.join(cwd, 'package.json'), { optionalDependencies });
    execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--no-package-lock', '--legacy-peer-deps', '--install-strategy=shallow', '--git=false'], { cwd, stdio: 'inherit' });
    execFileSync('sh', ['-ec', 'mkdir -p node_modules "$0"; rm -f node_modules/.package-lock.json; cp -a node_modules/. "$0"', path.resolve(dir, 'node_modules')], { cwd });
  }
}

({ hide, add })[process.argv[1]]();
