def sample = new GroovyClassLoader().parseClass(new File(helper)).newInstance(folder: basedir)
def classPath = sample.path(['target/classes', *sample.runtime(localRepositoryPath, version)])
assert sample.java('-cp', classPath, 'demo.Main') =~ /0 1 1 0 in an estimated [1-9]\d* IPU cycles/
assert sample.file('target/generated-sources/annotations/demo/Xor.report.json').exists()
