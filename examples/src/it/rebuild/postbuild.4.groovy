def sample = new GroovyClassLoader().parseClass(new File(helper)).newInstance(folder: basedir)
def output = sample.java('-cp', sample.path(['target/classes', *sample.runtime(localRepositoryPath, version)]), 'demo.Main')
assert output.endsWith('4.0')
['target/classes', 'target/generated-sources'].each { folder ->
  sample.file(folder).eachFileRecurse { assert it.directory || !it.path.contains('Spare') }
}
true
