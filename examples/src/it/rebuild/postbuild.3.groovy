def sample = new GroovyClassLoader().parseClass(new File(helper)).newInstance(folder: basedir)
def output = sample.java('-cp', sample.path(['target/classes', *sample.runtime(localRepositoryPath, version)]), 'demo.Main')
assert output.contains("'scale.safetensors' has changed")
