def sample = new GroovyClassLoader().parseClass(new File(helper)).newInstance(folder: basedir)
def output = sample.java('-cp', sample.path(['target/classes', *sample.runtime(localRepositoryPath, version)]), 'demo.Main')
assert output.endsWith('3.0')
